// Where a piece of the text that was tested lies in the text of now. Comparing the two texts, rather than following
// the edits, also copes with undo, with a file closed unsaved, and with a change on disk.
import { type Change, diffLines, diffWordsWithSpace } from 'diff';
import type { Range } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { Location } from '../model';

/** Texts that differ by more than this have nothing in common between their first and last change. */
const MAX_EDITS = 400;

/** A stretch that both texts share. */
interface Span {
  before: number;
  after: number;
  length: number;
}

/** Editors differ in the line endings that they hand over, and in whether the last line has one. */
export function normalized(text: string): string {
  return text
    .replace(/^\uFEFF/, '')
    .replaceAll('\r\n', '\n')
    .replace(/\n?$/, '\n');
}

export function editorRange({ line, column = 1, endLine = line, endColumn = column }: Location): Range {
  return { start: { line: line - 1, character: column - 1 }, end: { line: endLine - 1, character: endColumn - 1 } };
}

function sharedEnds(before: string, after: string): Change[] {
  const shortest = Math.min(before.length, after.length);
  let head = 0;
  while (head < shortest && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shortest - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const part = (value: string, removed = false, added = false): Change => ({ value, removed, added, count: 1 });
  return [
    part(before.slice(0, head)),
    part(before.slice(head, before.length - tail), true),
    part(after.slice(head, after.length - tail), false, true),
    part(before.slice(before.length - tail)),
  ];
}

/** By lines, and by words inside lines that were replaced. */
function changes(before: string, after: string): Change[] {
  const lines = diffLines(before, after, { maxEditLength: MAX_EDITS });
  if (!lines) return sharedEnds(before, after);
  return lines.flatMap((change, index) => {
    const next = lines[index + 1];
    if (change.added && lines[index - 1]?.removed) return [];
    if (!change.removed || !next?.added) return [change];
    return (
      diffWordsWithSpace(change.value, next.value, { maxEditLength: MAX_EDITS }) ?? sharedEnds(change.value, next.value)
    );
  });
}

export class EditMap {
  private readonly before: TextDocument;
  private readonly after: TextDocument;
  private readonly spans: Span[] = [];
  /** Lines of the new text, from 1, at which something was added or removed. */
  readonly editedLines: { fromLine: number; toLine: number }[] = [];

  constructor(before: string, after: string) {
    this.before = TextDocument.create('', 'c', 0, normalized(before));
    this.after = TextDocument.create('', 'c', 0, normalized(after));
    const at = { before: 0, after: 0 };
    const lineAt = (offset: number): number => this.after.positionAt(offset).line + 1;
    for (const { value, added, removed } of changes(this.before.getText(), this.after.getText())) {
      if (!added && !removed) this.spans.push({ ...at, length: value.length });
      else
        this.editedLines.push({
          fromLine: lineAt(at.after),
          toLine: lineAt(at.after + (added ? value.length - 1 : 0)),
        });
      if (!added) at.before += value.length;
      if (!removed) at.after += value.length;
    }
  }

  /** Without an end, a location stands for the rest of its line. */
  private offsets({ line, column, endLine = line, endColumn }: Location): [number, number] {
    const offset = (line: number, column: number): number =>
      this.before.offsetAt({ line: Math.max(line - 1, 0), character: column - 1 });
    const start = offset(line, column ?? 1);
    const end = offset(endLine, endColumn ?? Number.MAX_SAFE_INTEGER);
    const text = this.before.getText().slice(start, end);
    if (text.trim() === '') return [start, start];
    return [end - text.trimStart().length, start + text.trimEnd().length];
  }

  /** Undefined once no word of it is left. */
  range(location: Location): Range | undefined {
    const [start, end] = this.offsets(location);
    const kept = this.spans.flatMap(({ before, after, length }) => {
      const [from, to] = [Math.max(start, before), Math.min(end, before + length)];
      return from < to || (from === to && start === end) ? [[from - before + after, to - before + after] as const] : [];
    });
    const [first, last] = [kept[0], kept.at(-1)];
    if (!first || !last) return undefined;
    const hasWord = (text: string): boolean => /\w/.test(text);
    const survives = kept.some(([from, to]) => hasWord(this.after.getText().slice(from, to)));
    if (!survives && hasWord(this.before.getText().slice(start, end))) return undefined;
    return { start: this.after.positionAt(first[0]), end: this.after.positionAt(last[1]) };
  }
}
