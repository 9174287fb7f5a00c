// From a file to its driver: which of its functions can be called, and an executable that calls them.
import type { Program, Unit } from '../build/types';
import { badComment } from '../source/annotations';
import type { Context } from '../torture/context';
import { UserError } from '../user-error';
import { hasPrecondition, writeDriver } from './driver';
import type { Callee } from './encode';
import { CannotCall, type Plan } from './planning/plan';
import { planCalls } from './planning/planner';
import { readSubjects, skipped, type Skipped, type Subject } from './reading/subjects';

/** The kernel writes to a thread's rseq area, which would be fatal while a thread-local word next to it is watched. */
const ENVIRONMENT = { GLIBC_TUNABLES: 'glibc.pthread.rseq=0' };

export interface Prepared {
  /** Every function that can be called. */
  callees: Callee[];
  /** Those of them that the request names. */
  wanted: Callee[];
  skipped: Skipped[];
  /** Undefined if none is wanted. */
  program?: Program;
}

async function plansFor(
  { sources }: Context,
  unit: Unit,
): Promise<{ subjects: Subject[]; plans: Plan[]; skips: Skipped[] }> {
  const source = sources.get(unit.file);
  if (!source) throw new UserError(`${unit.file} cannot be read. Check that it is still there.`);
  const { subjects, skipped: skips } = await readSubjects(source, unit.object);
  const plans: Plan[] = [];
  for (const subject of subjects) {
    try {
      plans.push(planCalls(subject));
    } catch (error) {
      if (!(error instanceof CannotCall)) throw error;
      skips.push(skipped(subject.function, error.message));
    }
  }
  return { subjects, plans, skips };
}

const failureOf = (linking: Promise<unknown>): Promise<UserError | undefined> =>
  linking.then(
    () => undefined,
    (error: unknown) => (error instanceof UserError ? error : Promise.reject(error as Error)),
  );

/** The functions whose preconditions the compiler refuses. Throws `cause` if the driver fails for another reason. */
async function withBadPreconditions({ tally }: Context, unit: Unit, plans: Plan[], cause: UserError): Promise<Plan[]> {
  const stated = plans.filter(hasPrecondition);
  const rest = plans.filter((plan) => !stated.includes(plan));
  if (stated.length === 0 || (await failureOf(unit.linkDriver(writeDriver(rest))))) throw cause;
  const failures = await Promise.all(stated.map((plan) => failureOf(unit.linkDriver(writeDriver([plan])))));
  return stated.filter(({ subject }, index) => {
    const failure = failures[index]?.failure;
    const complaint = /error: (.*)/.exec(failure?.output ?? '')?.[1] ?? failure?.message;
    for (const { contract, location } of failure ? subject.contracts : [])
      if (contract.kind === 'require') tally.notice(badComment(`The compiler says: ${complaint}`, location));
    return failure;
  });
}

function callerOf({ function: own, reaches }: Subject, others: Subject[]): string | undefined {
  const callers = others.filter((other) => own.isStatic && other.reaches.includes(own.name));
  return callers.map((other) => other.function.name).find((name) => !reaches.includes(name));
}

export async function prepare(context: Context, unit: Unit): Promise<Prepared> {
  const { functions: names } = context.request;
  const isWanted = (name: string): boolean => !Array.isArray(names) || names.includes(name);
  const { subjects, plans: all, skips } = await plansFor(context, unit);
  let plans = all;
  let linking = plans.some(({ subject }) => isWanted(subject.function.name)) && unit.linkDriver(writeDriver(plans));
  const failure = linking && (await failureOf(linking));
  if (failure) {
    const bad = await withBadPreconditions(context, unit, plans, failure);
    for (const { subject } of bad) skips.push(skipped(subject.function, 'its precondition does not compile'));
    plans = plans.filter((plan) => !bad.includes(plan));
    linking = unit.linkDriver(writeDriver(plans));
  }
  const named = subjects.filter((subject) => isWanted(subject.function.name));
  const callees = plans.map((plan, index) => ({ ...plan, index, calledBy: callerOf(plan.subject, named) }));
  const scenario = { name: unit.file, args: [], stdin: Buffer.alloc(0), env: ENVIRONMENT, cwd: context.build.tree };
  const executable = linking && (await linking).executable;
  return {
    callees,
    wanted: callees.filter(({ subject }) => isWanted(subject.function.name)),
    skipped: skips.filter((skip) => isWanted(skip.function)),
    ...(executable && {
      program: { name: unit.file, executable, prebuilt: false, files: [unit.file], scenarios: [scenario] },
    }),
  };
}
