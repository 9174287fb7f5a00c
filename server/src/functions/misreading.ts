// Signatures are read by rules of thumb. How a function fails can show that a rule was wrong about it.
import { isBadAccess } from '../engine/examiner';
import type { Fault } from '../engine/types';
import type { Result } from './caller';
import type { Callee, Trial } from './encode';
import { bufferOf } from './excuses';
import { dimensionsOf, plainInput } from './inputs/input';
import { isNamedAfter, isNamedAfterAnother, namesLength } from './planning/names';
import type { Parameter } from './reading/subjects';
import { passes } from './symptoms';
import { suspectMs, type Workplace } from './workplace';

const LARGE_SIZE = 1024;
const PROBE_STRETCH = 1.25;
/** Sizes below this one fail through a slip at the edge too. */
const SMALLEST_FIXED_SIZE = 2;

function lengthOf({ roles, subject }: Callee, dimension: number): Parameter | undefined {
  return subject.parameters[roles.findIndex((role) => role.kind === 'length' && role.dimension === dimension)];
}

const isShared = ({ roles }: Callee, dimension: number): boolean =>
  roles.filter((role) => dimensionsOf(role).includes(dimension)).length > 1;

/** A buffer that no parameter is seen to measure may be the one that the length is meant for. */
const hasUnmeasured = ({ roles }: Callee): boolean =>
  roles.some((role) => role.kind === 'buffer' && role.capacity === 'roomy' && role.dimensions.length === 0);

/** Whether the names or the code leave no doubt that the length counts this buffer's elements. */
function isMeasuredForSure(callee: Callee, name: string, dimension: number): boolean {
  const length = lengthOf(callee, dimension);
  if (!length) return true;
  if (length.usage.value.has('selects')) return false;
  const isPlainLength = namesLength(length.name) && !isNamedAfterAnother(length.name, name);
  const isAlone = !isShared(callee, dimension) && (length.usage.valueSites.size > 0 || !hasUnmeasured(callee));
  const isOwn = isAlone && (isPlainLength || callee.dimensions[dimension]!.isCertain);
  return isOwn || isNamedAfter(length.name, name);
}

/** With zeroes for contents, so that no length within them leads the function astray. */
function probeOf(callee: Callee): Trial {
  const input = plainInput(callee, LARGE_SIZE);
  callee.roles.forEach((role, index) => {
    if (role.kind === 'buffer' && role.terminator === 'none') input.contents[index]!.fill(0);
  });
  return { callee, input, stretch: PROBE_STRETCH };
}

async function whyMismeasured(
  place: Workplace,
  name: string,
  dimension: number,
  results: Result[],
): Promise<string | undefined> {
  const { callee, caller } = place;
  const { label } = callee.dimensions[dimension]!;
  const isOverrun = (fault: Fault): boolean => fault.kind === 'overrun' && bufferOf(callee, fault)?.name === name;
  const overruns = results.filter(({ faults }) => faults.some(isOverrun));
  const isWritten = overruns.some(({ faults }) => faults.some((fault) => isOverrun(fault) && fault.isWrite));
  if (isWritten && !isShared(callee, dimension) && lengthOf(callee, dimension)?.usage.value.has('grown'))
    return `${label} says how much of ${name} is in use, and nothing says how much room it has`;
  if (isMeasuredForSure(callee, name, dimension)) return undefined;
  const sizeOf = ({ trial }: Result): number => trial.input.sizes[dimension] ?? 0;
  const small = results.filter((result) => sizeOf(result) === SMALLEST_FIXED_SIZE);
  const failsWhenSmall = small.length > 0 && small.every((result) => overruns.includes(result));
  if (failsWhenSmall && overruns.every((result) => sizeOf(result) < LARGE_SIZE))
    return `${name} must have a certain size whatever ${label} says, and nothing says which`;
  // A slip overshoots by a little. An overshoot that grows with the length means that it counts something else.
  const [probe] = await caller.screen([probeOf(callee)], { limitMs: suspectMs(place) });
  return probe?.faults.some(isOverrun)
    ? `${name} must hold more elements than ${label} says, and nothing says how many`
    : undefined;
}

/** Why the fault shows that the function was misunderstood, so that none of its results can be trusted. */
export async function whyMisread(place: Workplace, fault: Fault, results: Result[]): Promise<string | undefined> {
  const { callee, context } = place;
  const buffer = bufferOf(callee, fault);
  // A buffer that ends at a page may start in mid-word, where a read just before it goes unseen.
  const neverPasses = !results.some((result) => result.trial.input.layout !== 'end' && passes(result));
  if (!buffer) {
    const [frame] = context.places.frames(fault.stack);
    const { dependsOn, function: own } = callee.subject;
    const state = dependsOn ?? (frame && frame.file !== own.location.file && `the state of ${frame.file}`);
    const mayLackState = (isBadAccess(fault) && fault.region === 'global') || /^(null-deref|signal)$/.test(fault.kind);
    return neverPasses && mayLackState && state ? `it needs ${state} to be set up first` : undefined;
  }
  const { name, usage, role } = buffer;
  if (fault.offset < 0 && neverPasses && (usage.pointer.has('stepped-back') || usage.pointer.has('handed-on')))
    return `${name} must point just past a header that only a caller can set up`;
  const [dimension] = role.dimensions;
  return fault.kind === 'overrun' && dimension !== undefined
    ? whyMismeasured(place, name, dimension, results)
    : undefined;
}
