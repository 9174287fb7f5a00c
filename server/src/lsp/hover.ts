// The stacks behind a finding, and what the program printed last.
import { type Hover, MarkupKind, type Position, type Range } from 'vscode-languageserver';
import type { Frame } from '../model';
import { printable, printableOutput } from '../report/printable';
import { counted } from '../report/words';
import type { Context } from './context';
import type { ShownFinding } from './results';
import type { Snapshot } from './snapshot';

const FRAMES = 8;
const OUTPUT_LINES = 10;

/** All that comes from the user's program goes in here: its fence is longer than any run of backticks inside. */
function codeBlock(text: string): string {
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}text\n${printableOutput(text)}\n${fence}`;
}

function stackLines(snapshot: Snapshot, stack: Frame[]): string[] {
  const lines = stack.slice(0, FRAMES).map((frame) => {
    const line = (snapshot.range(frame)?.start.line ?? frame.line - 1) + 1;
    return printable(`    in ${frame.function} at ${frame.file}:${line}`);
  });
  return stack.length > FRAMES ? [...lines, `    and ${counted(stack.length - FRAMES, 'more frame')}`] : lines;
}

function describe({ finding, result: { snapshot } }: ShownFinding): string {
  const { kind, related, stack, output, scenarios, id } = finding;
  const isTold = related.some((step) => JSON.stringify(step.stack) === JSON.stringify(stack));
  const steps = [...related, ...(isTold ? [] : [{ message: 'It shows here', stack }])];
  const story = steps.flatMap((step) => [printable(step.message), ...stackLines(snapshot, step.stack)]);
  const lastOutput = output?.trimEnd().split('\n').slice(-OUTPUT_LINES).join('\n');
  return [
    `**Ordeal: ${kind}** · in a terminal: \`ordeal replay ${id}\``,
    codeBlock([...story, printable(`Seen in: ${scenarios.join(', ')}`)].join('\n')),
    ...(lastOutput ? ['Last output:', codeBlock(lastOutput)] : []),
  ].join('\n\n');
}

function holds({ start, end }: Range, { line, character }: Position): boolean {
  const afterStart = line > start.line || (line === start.line && character >= start.character);
  return afterStart && (line < end.line || (line === end.line && character <= end.character));
}

export function provideHovers({ connection, documents, results }: Context): void {
  connection.onHover(({ textDocument, position }): Hover | null => {
    const identity = documents.identity(textDocument.uri);
    const here = results.findings().filter(({ finding: { location }, result: { snapshot } }) => {
      const range = snapshot.identity(location.file) === identity && snapshot.range(location);
      return range && holds(range, position);
    });
    if (here.length === 0) return null;
    return { contents: { kind: MarkupKind.Markdown, value: here.map(describe).join('\n\n---\n\n') } };
  });
}
