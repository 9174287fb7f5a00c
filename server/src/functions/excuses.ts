// Tells a fault of the function from one of the made-up input. Only the first is a finding.
import os from 'node:os';
import { isBadAccess } from '../engine/examiner';
import type { Fault, Stop } from '../engine/types';
import type { Places } from '../findings/places';
import type { Result } from './caller';
import { hasPrecondition } from './driver';
import type { Callee, Trial } from './encode';
import { describeCall } from './inputs/describe';
import { dimensionsOf, plainInput } from './inputs/input';
import { isNamedAfter, namesLength } from './planning/names';
import type { BufferRole } from './planning/plan';
import type { Parameter } from './reading/subjects';
import { faultsOf, passes, type Symptom } from './symptoms';

const PROBE_SIZE = 1024;
const PROBE_STRETCH = 1.25;

/** These two are the function's own word on what it accepts. */
export const UNMET = 'no input that was made up meets its preconditions';
const REFUSED = 'it aborts on every input that was made up';
export const isOwnWord = (reason: string): boolean => reason === UNMET || reason === REFUSED;

const UNSTATED_NUMBERS = 'nothing says which numbers are valid (add "// ordeal: require")';

/** Few functions of numbers alone are defined for all of them, as a logarithm is not for 0. */
function takesAnyNumbers(callee: Callee): boolean {
  const { roles } = callee;
  return (
    roles.length > 0 && roles.every(({ kind }) => kind === 'integer' || kind === 'float') && !hasPrecondition(callee)
  );
}

function bufferOf({ roles, subject }: Callee, fault: Fault): (Parameter & { role: BufferRole }) | undefined {
  const [role, parameter] = [roles[fault.returns], subject.parameters[fault.returns]];
  return fault.region === 'borrowed' && role?.kind === 'buffer' && parameter ? { ...parameter, role } : undefined;
}

function excuseOf(callee: Callee, fault: Fault, places: Places): string | undefined {
  const { kind, isWrite, count } = fault;
  if (kind === 'assertion' || kind === 'abort-call') return REFUSED;
  if (places.frames(fault.stack)[0]?.function.startsWith('ordeal_accepts_')) return UNMET;
  const { name, role } = bufferOf(callee, fault) ?? {};
  if (kind === 'overrun' && role && role.capacity !== 'exact') {
    // A read past a terminator is wrong however much room there is.
    if (isWrite || role.terminator !== 'after') return `nothing says how much room ${name} must have`;
  }
  const { dependsOn, pointsThrough } = callee.subject;
  if (kind === 'null-deref' && pointsThrough) return `it needs ${pointsThrough} to be set up first`;
  const isDivision = kind === 'signal' && count === os.constants.signals.SIGFPE;
  if (isDivision && dependsOn) return `it needs ${dependsOn} to be set up first`;
  if ((isDivision || kind === 'stack-overflow') && takesAnyNumbers(callee)) return UNSTATED_NUMBERS;
  const zeroed = callee.roles.findIndex((each) => each.kind === 'buffer' && each.element.kind === 'zero');
  if (kind === 'null-deref' && zeroed >= 0)
    return `${callee.subject.parameters[zeroed]?.name} points to something that only a caller can set up`;
  return undefined;
}

/** Why no real caller would have made this call, if none would. */
export function whyInvalid(result: Result, places: Places): string | undefined {
  const refusal = result.faults.find(({ kind }) => kind === 'not-called');
  if (refusal) return refusal.name ? `it calls ${refusal.name}, which nothing in the workspace defines` : UNMET;
  // Whatever comes after the first fault may be its echo, and an abort there excuses nothing.
  const first = faultsOf(result).find(({ kind }) => kind !== 'unwritten-read');
  return first && excuseOf(result.trial.callee, first, places);
}

/** Why a call that does not return may be meant not to. */
export function whyWaits({ callee, input }: Trial, { threads }: Stop, hasPassed: boolean): string | undefined {
  const { subject } = callee;
  if (threads.some(({ activity }) => activity === 'lock')) return undefined;
  if (threads.every(({ activity }) => activity !== 'running'))
    return 'it waits for something that only a caller can do';
  if (takesAnyNumbers(callee)) return `${describeCall(callee, input)} does not return, and ${UNSTATED_NUMBERS}`;
  if (hasPassed) return undefined;
  if (subject.dependsOn) return `it does not return until ${subject.dependsOn} is set`;
  return subject.parameters.length === 0 ? 'it does not return' : undefined;
}

/** Whether the names or the code leave no doubt that the length counts this buffer's elements. */
function isMeasuredForSure({ dimensions, roles }: Callee, name: string, dimension: number): boolean {
  const { label = '', isCertain } = dimensions[dimension]!;
  const isShared = roles.filter((role) => dimensionsOf(role).includes(dimension)).length > 1;
  return isNamedAfter(label, name) || (!isShared && (isCertain || namesLength(label)));
}

/** With zeroes for contents, so that no length within them leads the function astray. */
function probeOf(callee: Callee): Trial {
  const input = plainInput(callee, PROBE_SIZE);
  callee.roles.forEach((role, index) => {
    if (role.kind === 'buffer' && role.terminator === 'none') input.contents[index]!.fill(0);
  });
  return { callee, input, stretch: PROBE_STRETCH };
}

export interface Evidence {
  results: Result[];
  places: Places;
  make(trial: Trial): Promise<Result | undefined>;
}

/** Why the symptom shows that the function was misunderstood, so that none of its calls can be trusted. */
export async function whyMisread(callee: Callee, { fault }: Symptom, evidence: Evidence): Promise<string | undefined> {
  const buffer = bufferOf(callee, fault);
  // A buffer that ends at a page may start in mid-word, where a read just before it goes unseen.
  const neverPasses = !evidence.results.some((result) => result.trial.input.layout !== 'end' && passes(result));
  if (!buffer) {
    const [frame] = evidence.places.frames(fault.stack);
    const { dependsOn, function: own } = callee.subject;
    const state = dependsOn ?? (frame?.file === own.location.file ? undefined : `the state of ${frame?.file}`);
    const mayLackState = (isBadAccess(fault) && fault.region === 'global') || /^(null-deref|signal)$/.test(fault.kind);
    return neverPasses && mayLackState && state ? `it needs ${state} to be set up first` : undefined;
  }
  const { name, usage, role } = buffer;
  if (fault.offset < 0 && neverPasses && (usage.pointer.has('stepped-back') || usage.pointer.has('handed-on')))
    return `${name} must point just past a header that only a caller can set up`;
  const [dimension] = role.dimensions;
  if (fault.kind !== 'overrun' || dimension === undefined || isMeasuredForSure(callee, name, dimension))
    return undefined;
  // A slip overshoots by a little. An overshoot that grows with the length means that it counts something else.
  const probe = await evidence.make(probeOf(callee));
  return probe?.faults.some((other) => other.kind === 'overrun' && bufferOf(callee, other)?.name === name)
    ? `${name} must hold more elements than ${callee.dimensions[dimension]?.label} says, and nothing says how many`
    : undefined;
}
