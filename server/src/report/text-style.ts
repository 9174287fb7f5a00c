// The building blocks of the text report. Each makes the text that it is given printable.
import type { Location } from '../model';
import { printable, printableOutput } from './printable';

export type Detail = 'quiet' | 'normal' | 'verbose';

export interface TextStyle {
  colour: boolean;
  detail: Detail;
  /** `ordeal replay` knows the findings on this machine. */
  replayable: boolean;
  displayPath(file: string): string;
  sourceLine(location: Location): string | undefined;
}

const COLOURS = {
  error: '1;31',
  warning: '1;35',
  information: '1;34',
  note: '1;36',
  good: '1;32',
  strong: '1',
  faint: '2',
};
export type Tone = keyof typeof COLOURS;

export function paint(style: TextStyle, tone: Tone, text: string): string {
  return style.colour ? `\x1b[${COLOURS[tone]}m${printable(text)}\x1b[0m` : printable(text);
}

/** `file:line:column`, or as much of it as is known. */
export function place(style: TextStyle, { file, line, column }: Location): string {
  return printable([style.displayPath(file), ...(line > 0 ? [line, ...(column ? [column] : [])] : [])].join(':'));
}

/** `file:line:column: label: message`, as compilers write it. */
export function headline(style: TextStyle, location: Location | undefined, label: Tone, message: string): string {
  const where = paint(style, 'strong', `${location ? place(style, location) : 'ordeal'}:`);
  const text = label === 'note' ? printable(message) : paint(style, 'strong', message);
  return `${where} ${paint(style, label, `${label}:`)} ${text}`;
}

/** Output under a title, each line behind a bar, so that none can pass for a line of the report. */
export function quoted(style: TextStyle, title: string, output: string | undefined): string[] {
  if (!output) return [];
  const bar = paint(style, 'faint', '    |');
  const lines = printableOutput(output).replace(/\n$/, '').split('\n');
  return [paint(style, 'faint', `  ${title}:`), ...lines.map((line) => `${bar} ${line}`)];
}

export function joinParagraphs(paragraphs: string[][]): string {
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}
