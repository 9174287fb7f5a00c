// What a function may be relying on: the comment that would state it, and whether its callers can be trusted with it.
import { isBadAccess } from '../engine/examiner';
import type { Fault } from '../engine/types';
import type { Result } from './caller';
import type { Callee, Trial } from './encode';
import { suggestPrecondition } from './inputs/precondition';
import type { Call } from './reading/bodies';
import { passes, spread, type Symptom } from './symptoms';
import { suspectMs, type Workplace } from './workplace';

const PROBES = 6;
const ON_INPUT: Fault['kind'][] = ['overrun', 'underrun', 'null-deref', 'signal'];

export interface Contract {
  comment: string;
  /** When it would be true. */
  condition: string;
}

const isFreeOfArgument = ({ kind, region }: Fault): boolean => kind === 'invalid-free' && region === 'borrowed';

export function contractFor(place: Workplace, { fault, results }: Symptom, all: Result[]): Contract | undefined {
  const name = place.callee.subject.parameters[fault.returns]?.name;
  if (isFreeOfArgument(fault)) return { comment: `takes ${name}`, condition: 'it is meant to free that' };
  // The size of a block is the function's own choice.
  if (!ON_INPUT.includes(fault.kind) || fault.blockStack || results[0]?.trial.point) return undefined;
  const inputsOf = (some: Result[]): Trial['input'][] => some.map(({ trial }) => trial.input);
  const passing = inputsOf(all.filter(passes));
  // One precondition that covers all of the function's faults is better than one for each.
  const [precondition] = [all.filter((result) => !passes(result)), results].flatMap(
    (failing) => suggestPrecondition(place.callee, inputsOf(failing), passing) ?? [],
  );
  return precondition ? { comment: `require ${precondition}`, condition: 'no caller may pass that' } : undefined;
}

/** A helper may rely on its callers. If the symptom only shows that it does, this says so in a notice. */
export async function noteIfAssumed(place: Workplace, symptom: Symptom, all: Result[]): Promise<boolean> {
  const { subject } = place.callee;
  const calledBy =
    place.callee.calledBy ?? (isFreeOfArgument(symptom.fault) && torturedCaller(place, symptom.fault.returns));
  if (!calledBy) return false;
  const contract = contractFor(place, symptom, all);
  if (!contract && !(await dependsOnNumber(place, symptom))) return false;
  const { name, location, fromLine, isStatic } = subject.function;
  const suggestion = contract && { comment: `// ordeal: ${contract.comment}`, file: location.file, line: fromLine };
  const assumption = contract ? `"${contract.comment}"` : 'that its numbers suit its buffers';
  const lead = isStatic ? 'It is static, so that' : 'That';
  const message = `${name} assumes ${assumption}. ${lead} is left to callers such as ${calledBy}.`;
  place.context.tally.notice({ code: 'blind-spot', message, location, suggestion });
  return true;
}

/** Another of the tortured functions that calls this one, unless some call plainly passes what may not be freed. */
function torturedCaller(place: Workplace, position: number): string | undefined {
  const { callee, everyCallee } = place;
  const { function: own, calls } = callee.subject;
  const callsOf = ({ subject }: Callee): Call[] => subject.calls.filter(({ name }) => name === own.name);
  const callers = everyCallee.filter((other) => other !== callee && !own.isStatic && callsOf(other).length > 0);
  if (callers.flatMap(callsOf).some(({ fixedStorage }) => fixedStorage.includes(position))) return undefined;
  return callers.map(({ subject }) => subject.function.name).find((name) => !calls.some((call) => call.name === name));
}

/** Whether a buffer is left only for some values of a number that is taken apart, as into digits. */
async function dependsOnNumber(place: Workplace, { key, fault, results }: Symptom): Promise<boolean> {
  const { caller, callee, symptoms } = place;
  const isNumber = callee.roles.map(
    ({ kind }, index) => kind === 'integer' && callee.subject.parameters[index]!.usage.value.has('divided'),
  );
  if (!isNumber.includes(true) || !isBadAccess(fault) || fault.region !== 'borrowed' || results[0]?.trial.point)
    return false;
  const plainest = spread(results, PROBES).map(({ trial: { input } }) => ({
    callee,
    input: { ...input, choices: input.choices.map((choice, index) => (isNumber[index] ? 0 : choice)) },
  }));
  const made = await caller.screen(plainest, { limitMs: suspectMs(place) });
  return made.some((result) => !symptoms.shows(result, key));
}
