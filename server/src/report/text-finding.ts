// One finding: the fault, then the chain of causes in the order in which they happened.
import type { Finding, Frame, Location, Step, Trigger } from '../model';
import { excerpt } from './excerpt';
import { sameLine, sameStack, untoldTriggers } from './story';
import { headline, paint, place, quoted, type TextStyle } from './text-style';
import { counted } from './words';

const BRIEF_FRAMES = 4;
const BRIEF_TRIGGERS = 3;

function aside(style: TextStyle, text: string): string {
  return paint(style, 'faint', `  ${text}`);
}

/** A stack of one frame says no more than the location above it. */
function stackLines(style: TextStyle, stack: Frame[], location: Location): string[] {
  if (stack.length === 1 && sameLine(stack[0], location) && style.detail !== 'verbose') return [];
  const listed = style.detail === 'verbose' || stack.length <= BRIEF_FRAMES + 1 ? stack : stack.slice(0, BRIEF_FRAMES);
  const lines = listed.map((frame) => `in ${frame.function} at ${place(style, frame)}`);
  if (listed.length < stack.length) lines.push(`and ${counted(stack.length - listed.length, 'more frame')}`);
  return lines.map((line) => aside(style, `      ${line}`));
}

function stepLines(style: TextStyle, step: Step, finding: Finding): string[] {
  const { location, stack } = step;
  const shownAbove = sameLine(location, finding.location) && location.column === finding.location.column;
  return [
    headline(style, location, 'note', step.message),
    ...(shownAbove ? [] : excerpt(style, location, 'note')),
    ...(sameStack(stack, finding.stack) ? [] : stackLines(style, stack, location)),
  ];
}

function triggerLine(style: TextStyle, { call, stack, persistent }: Trigger): string {
  const places = stack.slice(0, style.detail === 'verbose' ? undefined : 2).map((frame) => place(style, frame));
  const where = places.length > 0 ? ` at ${places.join(', from ')}` : '';
  return `also when ${call} ${persistent ? 'keeps failing' : 'fails'}${where}`;
}

function otherTriggerLines(style: TextStyle, finding: Finding): string[] {
  const untold = untoldTriggers(finding);
  const told = finding.triggers.filter((trigger) => !untold.includes(trigger)).map((each) => triggerLine(style, each));
  const lines = [...new Set(untold.map((trigger) => triggerLine(style, trigger)))].filter(
    (line) => !told.includes(line),
  );
  if (style.detail === 'verbose' || lines.length <= BRIEF_TRIGGERS + 1) return lines;
  return [...lines.slice(0, BRIEF_TRIGGERS), `and after ${counted(lines.length - BRIEF_TRIGGERS, 'more failed call')}`];
}

export function suggestionLines(style: TextStyle, suggestion: Finding['suggestion']): string[] {
  if (!suggestion) return [];
  return [aside(style, `help: above ${place(style, suggestion)}, add ${suggestion.comment.trim()}`)];
}

export function findingLines(style: TextStyle, finding: Finding, nameScenarios: boolean): string[] {
  const { id, kind, severity, location, scenarios } = finding;
  return [
    `${headline(style, location, severity, finding.message)} [${paint(style, severity, kind)}]`,
    ...excerpt(style, location, severity),
    ...stackLines(style, finding.stack, location),
    ...finding.related.flatMap((step) => stepLines(style, step, finding)),
    ...otherTriggerLines(style, finding).map((line) => aside(style, line)),
    ...(nameScenarios && scenarios.length > 0 ? [aside(style, `seen in: ${scenarios.join(', ')}`)] : []),
    ...(style.detail === 'verbose' ? quoted(style, "the end of the program's output", finding.output) : []),
    ...suggestionLines(style, finding.suggestion),
    aside(style, style.replayable ? `replay: ordeal replay ${id}` : `id: ${id}`),
  ];
}
