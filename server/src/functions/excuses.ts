// Tells a fault of the function from one of the made-up input. Only the first is a finding.
import os from 'node:os';
import type { Fault, Stop } from '../engine/types';
import type { Places } from '../findings/places';
import type { Result } from './caller';
import { hasPrecondition } from './driver';
import type { Callee, Trial } from './encode';
import { describeCall } from './inputs/describe';
import type { BufferRole } from './planning/plan';
import type { Parameter } from './reading/subjects';
import { faultsOf } from './symptoms';

/** These two are the function's own word on what it accepts. */
const UNMET = 'no input that was made up meets its preconditions';
const REFUSED = 'it aborts on every input that was made up';
export const isOurShortcoming = (reason?: string): boolean =>
  reason !== undefined && ![UNMET, REFUSED].includes(reason);

const UNSTATED_NUMBERS = 'nothing says which numbers are valid (add "// ordeal: require")';

/** Few functions of numbers alone are defined for all of them, as a logarithm is not for 0. */
function takesAnyNumbers(callee: Callee): boolean {
  const { roles } = callee;
  return (
    roles.length > 0 && roles.every(({ kind }) => kind === 'integer' || kind === 'float') && !hasPrecondition(callee)
  );
}

/** The buffer that the fault is about. One that the function takes is a block that no line of the user's allocated. */
export function bufferOf({ roles, subject }: Callee, fault: Fault): (Parameter & { role: BufferRole }) | undefined {
  const taken = roles.findIndex((role) => role.kind === 'buffer' && role.ownership === 'taken');
  const position =
    fault.region === 'borrowed' ? fault.returns : fault.region === 'heap' && !fault.blockStack ? taken : -1;
  const [role, parameter] = [roles[position], subject.parameters[position]];
  return role?.kind === 'buffer' && parameter ? { ...parameter, role } : undefined;
}

function excuseOf(callee: Callee, fault: Fault, places: Places): string | undefined {
  const { kind, isWrite, count } = fault;
  if (kind === 'assertion' || kind === 'abort-call') return REFUSED;
  const [frame] = places.frames(fault.stack);
  if (frame?.function.startsWith('ordeal_accepts_')) return UNMET;
  const { name, role } = bufferOf(callee, fault) ?? {};
  if (kind === 'overrun' && role && role.capacity !== 'exact') {
    // A read past a terminator is wrong however much room there is.
    if (isWrite || role.terminator !== 'after') return `nothing says how much room ${name} must have`;
  }
  if (kind === 'underrun' && role?.capacity === 'roomy' && role.dimensions.length === 0)
    return `nothing says how much room there must be before ${name}`;
  const { dependsOn, pointsThrough, hooks, function: own } = callee.subject;
  const unset =
    (fault.isCall && frame?.file === own.location.file && hooks.find(({ line }) => line === frame.line)?.name) ||
    pointsThrough;
  if (kind === 'null-deref' && unset) return `it needs ${unset} to be set up first`;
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
