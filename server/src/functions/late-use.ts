// Provokes the use of a stashed pointer: takes the buffer away, and calls the function again, or another of the file's.
import type { Fault, Run } from '../engine/types';
import type { Invocation, Trial } from './encode';
import { plainInput } from './inputs/input';
import type { Workplace } from './workplace';

const FOLLOWER_SIZES = [0, 1, 17];
const FOLLOWER_LIMIT_MS = 200;

export interface LateUse {
  run: Run;
  fault: Fault;
  follower: Invocation;
}

function followersOf({ callees }: Workplace, { callee: first, input }: Trial): Invocation[] {
  const others = callees.filter((callee) => callee !== first && callee.subject.hasState);
  const plainCalls = [first, ...others].flatMap((callee) => {
    const sizes = callee.dimensions.length > 0 ? FOLLOWER_SIZES : [0];
    const inputs = sizes.map((size) => plainInput(callee, size));
    // An index into what was kept is most likely to be valid at 0, which is the second choice.
    const hasNumbers = callee.roles.some(({ kind }) => kind === 'integer');
    const atZero = hasNumbers ? inputs.map((each) => ({ ...each, choices: each.choices.map(() => 1) })) : [];
    return [...inputs, ...atZero].map((each) => ({ callee, input: each }));
  });
  return [{ callee: first, input }, ...plainCalls];
}

/** `position` is that of the parameter whose buffer the trial leaves a pointer to. */
export async function findLateUse(place: Workplace, trial: Trial, position: number): Promise<LateUse | undefined> {
  const isLateUse = ({ kind, returns }: Fault): boolean => kind === 'late-use' && returns === position;
  let trials = followersOf(place, trial).map((follower) => ({ ...trial, follower }));
  while (trials.length > 0) {
    const results = await place.caller.screen(trials, { limitMs: FOLLOWER_LIMIT_MS });
    const witness = trials[results.findIndex(({ faults }) => faults.some(isLateUse))];
    if (witness) {
      const run = await place.caller.run(witness);
      const fault = run.faults.find(isLateUse);
      if (fault) return { run: { ...run, stop: undefined }, fault, follower: witness.follower };
    }
    const stuck = results.at(-1)?.trial.follower?.callee;
    trials = trials.slice(results.length).filter(({ follower }) => follower.callee !== stuck);
  }
  return undefined;
}
