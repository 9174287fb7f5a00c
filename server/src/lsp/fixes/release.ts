// An early return that forgets what the function already holds.
import type { Node } from 'web-tree-sitter';
import { type Fix, Layout } from './layout';
import {
  type Acquisition,
  acquisitionOf,
  argumentsOf,
  callAt,
  calleeOf,
  callsOnStack,
  compact,
  earlyReturnOf,
  enclosing,
  type FixInput,
  functionOf,
  isDisturbed,
  isLocal,
  mentions,
  statementsAfter,
  testedAcquisitionOf,
} from './syntax';

/** What gives back the result of a libc call. */
export const RELEASERS = new Map([
  ...['malloc', 'calloc', 'strdup', 'strndup', 'aligned_alloc'].map((name) => [name, 'free'] as const),
  ['fopen', 'fclose'],
  ['opendir', 'closedir'],
  ['open', 'close'],
]);
const RELEASING_NAME = /free|close|destroy|delete|release|dispose/i;

/** The `if` that deals with the failure of this call. */
function handlerOf(call: Node): Node | undefined {
  const around = enclosing(call, 'if_statement');
  if (around && call.endIndex <= around.childForFieldName('condition')!.endIndex) return around;
  const result = acquisitionOf(call);
  const next = result && statementsAfter(result.statement).find((statement) => mentions(statement, result.target));
  return next?.type === 'if_statement' && mentions(next.childForFieldName('condition')!, result!.target)
    ? next
    : undefined;
}

function callsPassing({ target }: Acquisition): Node[] {
  return functionOf(target)!
    .descendantsOfType('call_expression')
    .filter((call) => argumentsOf(call).some((argument) => compact(argument) === target.text));
}

/** How the function itself gives it back later on, or else how libc does. */
function releaserOf({ finding }: FixInput, held: Acquisition, guard: Node): string | undefined {
  const releases = callsPassing(held).filter((call) => RELEASING_NAME.test(calleeOf(call)));
  const isOnTheWay = (call: Node): boolean =>
    call.startIndex < guard.endIndex && !earlyReturnOf(enclosing(call, 'if_statement') ?? call);
  if (releases.some(isOnTheWay)) return undefined;
  const later = releases.find((call) => call.startIndex >= guard.endIndex && argumentsOf(call).length === 1);
  // A function that it was passed to may own it by now, unless this one is seen to go on owning it.
  const mayKeep = (call: Node): boolean => !RELEASING_NAME.test(calleeOf(call)) && !isHarmless(call);
  if (!later && callsPassing(held).some((call) => call.startIndex < guard.endIndex && mayKeep(call))) return undefined;
  const releaser = RELEASERS.get(calleeOf(held.call)) ?? (later && calleeOf(later));
  if (releaser === 'free') return finding.blocks === 1 ? releaser : undefined;
  // Only `free` is known to accept the result of a failed call.
  const check = handlerOf(held.call);
  return check && check.endIndex <= guard.startIndex ? releaser : undefined;
}

/** A libc call that neither acquires, releases nor keeps anything. */
export function isHarmless(call: Node): boolean {
  return /^(str(n?len|n?cpy|n?cat|n?cmp)|mem(set|cpy|move|cmp)|(f|s|sn)?printf|f?puts|perror|atoi)$/.test(
    calleeOf(call),
  );
}

export function releaseFix(input: FixInput): Fix | undefined {
  const { kind, location, triggers } = input.finding;
  const call = kind === 'leak' || kind === 'fd-leak' ? callAt(input, location) : undefined;
  const held = call && (acquisitionOf(call) ?? testedAcquisitionOf(call));
  if (!held || !isLocal(held.target) || triggers.length === 0) return undefined;
  const scope = held.statement.parent!;

  const releasers = new Map<number, { guard: Node; releaser: string }>();
  for (const trigger of triggers) {
    const failed = callsOnStack(input, trigger.call, trigger.stack).find(
      (one) => one && functionOf(one)?.id === functionOf(scope)?.id,
    );
    const guard = failed && handlerOf(failed);
    if (!guard || !earlyReturnOf(guard) || isDisturbed(held, guard)) return undefined;
    const isHeld = guard.startIndex >= held.statement.endIndex && guard.endIndex <= scope.endIndex;
    if (!isHeld || mentions(guard.childForFieldName('consequence')!, held.target)) return undefined;
    const releaser = releaserOf(input, held, guard);
    if (!releaser) return undefined;
    releasers.set(guard.id, { guard, releaser });
  }
  const layout = new Layout(input, held.statement);
  const found = [...releasers.values()];
  const { releaser } = found[0]!;
  const headers = releaser === 'free' ? ['stdlib.h'] : releaser === 'close' ? ['unistd.h'] : [];
  return {
    title: `Call ${releaser}(${held.target.text}) before the early return${found.length > 1 ? 's' : ''}`,
    edits: [
      ...layout.include(headers),
      ...found.map(({ guard, releaser }) => layout.beforeReturn(guard, `${releaser}(${held.target.text});`)),
    ],
  };
}
