// Applies edits to a source, keeping its line numbers and every byte that they do not touch.
import type { SourceText } from '../source/source-text';
import type { Mutant } from './model';
import type { Edit } from './syntax';

const NOT_ASCII = /[^\0-\x7f]+/g;

function applied(text: string, edits: Edit[]): string {
  let result = '';
  let done = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    const lineBreaks = text.slice(edit.start, edit.end).match(/[\r\n]/g) ?? [];
    result += text.slice(done, edit.start) + edit.text + lineBreaks.join('');
    done = edit.end;
  }
  return result + text.slice(done);
}

export function planted(source: SourceText, edits: Edit[]): Buffer {
  // Decoding leaves ASCII alone in any encoding, so the runs of other characters pair up with the runs of other bytes.
  const raw = source.bytes.toString('latin1');
  const rawRuns = raw.match(NOT_ASCII) ?? [];
  const runs = [...source.text.matchAll(NOT_ASCII)];
  const rawOffset = (offset: number): number =>
    runs.reduce((sum, { index, 0: run }, n) => (index < offset ? sum + rawRuns[n]!.length - run.length : sum), offset);
  const rawEdits = edits.map(({ start, end, text }) => ({
    start: rawOffset(start),
    end: rawOffset(end),
    text: Buffer.from(text).toString('latin1'),
  }));
  return Buffer.from(applied(raw, rawEdits), 'latin1');
}

export function diffOf(source: SourceText, edits: Edit[]): Mutant['diff'] {
  const start = source.lineStart(source.lineOf(Math.min(...edits.map((edit) => edit.start))));
  const end = source.lineStart(source.lineOf(Math.max(...edits.map((edit) => edit.end))) + 1);
  const lines = source.text.slice(start, end);
  const local = edits.map((edit) => ({ ...edit, start: edit.start - start, end: edit.end - start }));
  const joined = (text: string): string => text.trim().replace(/\s*[\r\n]\s*/g, ' ');
  return { before: joined(lines), after: joined(applied(lines, local)) };
}
