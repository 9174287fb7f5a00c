import { lastAtOrBefore } from '../binary/address-map';
import type { Location } from '../model';

const LINE_BREAK = /\r\n|\r|\n/g;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** Offsets into `SourceText.text`; `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

function lineStartsOf(text: string): number[] {
  return [0, ...Array.from(text.matchAll(LINE_BREAK), (match) => match.index + match[0].length)];
}

/** A file's text as the editor shows it, and the conversions between its offsets, its lines and compilers' columns. */
export class SourceText {
  /** Without a byte-order mark. */
  readonly text: string;
  readonly hasByteOrderMark: boolean;
  /** Without a byte-order mark. */
  readonly bytes: Buffer;
  #lines?: string[];
  #lineStarts?: number[];
  #byteLineStarts?: number[];

  constructor(
    readonly file: string,
    bytes: Buffer,
  ) {
    this.hasByteOrderMark = bytes.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK);
    this.bytes = bytes.subarray(this.hasByteOrderMark ? BYTE_ORDER_MARK.length : 0);
    this.text = this.bytes.toString();
  }

  /** Without their line breaks. Line 1 is at index 0. */
  get lines(): string[] {
    return (this.#lines ??= this.text.split(LINE_BREAK));
  }

  /** Both columns count from 1, and neither counts a byte-order mark. */
  utf16Column(line: number, byteColumn: number): number {
    const start = (this.#byteLineStarts ??= lineStartsOf(this.bytes.toString('latin1')))[line - 1];
    if (start === undefined) return 1;
    const before = this.bytes.toString('utf8', start, start + Math.max(byteColumn - 1, 0));
    return Math.min(before.length, this.lines[line - 1]?.length ?? 0) + 1;
  }

  /** The end of the text, for a line beyond it. */
  lineStart(line: number): number {
    return this.lineStarts[line - 1] ?? this.text.length;
  }

  lineOf(offset: number): number {
    const { lineStarts } = this;
    return lastAtOrBefore(offset, 0, lineStarts.length, (index) => lineStarts[index]!) + 1;
  }

  /** A line without the white space around it. */
  lineSpan(line: number): Span {
    const text = this.lines[line - 1] ?? '';
    const start = this.lineStart(line) + text.length - text.trimStart().length;
    return { start, end: start + text.trim().length };
  }

  locate({ start, end }: Span): Location {
    const [line, endLine] = [this.lineOf(start), this.lineOf(end)];
    return {
      file: this.file,
      line,
      column: start - this.lineStart(line) + 1,
      endLine,
      endColumn: end - this.lineStart(endLine) + 1,
    };
  }

  private get lineStarts(): number[] {
    return (this.#lineStarts ??= lineStartsOf(this.text));
  }
}
