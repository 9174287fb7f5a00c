// A source line, with a caret under the expression.
import { eastAsianWidth } from 'get-east-asian-width';
import type { Location } from '../model';
import { printable } from './printable';
import { paint, type TextStyle, type Tone } from './text-style';

const TAB_STOP = 4;
const GUTTER = 5;
/** Characters kept on each side of the caret, and under it, so that a generated line does not fill the screen. */
const REACH = 100;

/** Counted as terminals do, character by character. Segmenting by grapheme would add 10 ms to the start. */
function cells(text: string): number {
  const spacing = text.replace(/[\p{Mn}\p{Me}\p{Cf}]/gu, '');
  return [...spacing].reduce((width, character) => width + eastAsianWidth(character.codePointAt(0)!), 0);
}

/** `text` as it is shown from the screen column `from` on. */
function shown(text: string, from: number): string {
  return text
    .split('\t')
    .map(printable)
    .reduce((left, right) => left + ' '.repeat(TAB_STOP - ((from + cells(left)) % TAB_STOP)) + right);
}

function markedRange(text: string, { line, column, endLine = line, endColumn }: Location): [number, number] {
  const lineEnd = text.trimEnd().length;
  if (column === undefined) return [Math.max(text.search(/\S/), 0), lineEnd];
  const start = Math.min(column - 1, lineEnd);
  return [start, Math.max(start, endLine > line ? lineEnd : (endColumn ?? column) - 1)];
}

export function excerpt(style: TextStyle, location: Location, tone: Tone): string[] {
  const text = style.sourceLine(location)?.trimEnd();
  if (!text) return [];
  const [start, fullEnd] = markedRange(text, location);
  const end = Math.min(fullEnd, start + REACH);
  const before = shown(start > REACH ? `...${text.slice(start - REACH, start)}` : text.slice(0, start), 0);
  const indent = cells(before);
  const marked = shown(text.slice(start, end), indent);
  const width = cells(marked);
  const after = shown(
    text.length > end + REACH ? `${text.slice(end, end + REACH)}...` : text.slice(end),
    indent + width,
  );
  const number = String(location.line).padStart(GUTTER);
  return [
    `${paint(style, 'faint', `${number} |`)} ${before}${marked}${after}`,
    `${paint(style, 'faint', `${' '.repeat(number.length)} |`)} ${' '.repeat(indent)}${paint(style, tone, '^'.padEnd(width, '~'))}`,
  ];
}
