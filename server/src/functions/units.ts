// Tortures the functions of files one by one, as many at a time as there are lanes.
import os from 'node:os';
import type { Unit } from '../build/types';
import { now } from '../clock';
import type { Session } from '../engine/session';
import { Holders } from '../findings/holders';
import type { Location } from '../model';
import { compareText } from '../report/order';
import type { Context } from '../torture/context';
import { UserError } from '../user-error';
import { Caller } from './caller';
import type { Callee } from './encode';
import { FunctionTorture } from './one-function';
import { CannotCall } from './planning/plan';
import { prepare, type Prepared } from './prepare';
import { skipped } from './reading/subjects';
import { Symptoms } from './symptoms';

/** One file's driver. Its lanes live from its first function's turn to the end of its last one's. */
class Driver {
  private session?: Session;
  private readonly holders: Holders;
  private functionsLeft: number;

  constructor(
    private readonly context: Context,
    readonly prepared: Required<Prepared>,
  ) {
    this.holders = new Holders(prepared.program.executable);
    this.functionsLeft = prepared.wanted.length;
  }

  /** Returns how much of the budget it used. */
  async torture(callee: Callee, everyCallee: Callee[], lane: number, budgetMs: number): Promise<number> {
    const { context, holders, prepared } = this;
    const { tally, settings, places } = context;
    const { program, callees } = prepared;
    // What the user allows a program is not for calls that Ordeal has made up.
    const subject = { ...context.subject(program, program.scenarios[0]!), allow: { paths: [], network: false } };
    const session = (this.session ??= context.openSession(subject));
    const [caller, symptoms] = [new Caller(session.lane(lane), settings), new Symptoms(places, holders)];
    const torture = new FunctionTorture(
      { context, session, caller, holders, symptoms, callee, callees, everyCallee },
      budgetMs,
    );
    const { name, location } = callee.subject.function;
    try {
      tally.functions.push({ function: name, location, inputs: await torture.run() });
    } catch (error) {
      if (!(error instanceof CannotCall)) throw error;
      tally.skipped.push(skipped(callee.subject.function, error.message));
    }
    if (--this.functionsLeft === 0) await this.close();
    return torture.spentMs;
  }

  async close(): Promise<void> {
    const { session } = this;
    this.session = undefined;
    await session?.close();
  }
}

/** Waits for all, so that nothing is still running when the first failure is thrown. */
async function allOf<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

function requireNamedFunctions({ request }: Context, files: Prepared[]): void {
  const known = files.flatMap(({ wanted, skipped }) => [
    ...wanted.map(({ subject }) => subject.function.name),
    ...skipped.map((skip) => skip.function),
  ]);
  const unknown = Array.isArray(request.functions) && request.functions.find((name) => !known.includes(name));
  if (unknown) throw new UserError(`None of these files defines a function "${unknown}". Name the file that does.`);
}

async function tortureAll(context: Context, drivers: Driver[]): Promise<void> {
  const { request, tally, observer } = context;
  const isEdited = ({ subject: { function: own } }: Callee): boolean =>
    request.first?.some(
      (at) => at.file === own.location.file && at.fromLine <= own.toLine && own.fromLine <= at.toLine,
    ) ?? false;
  const queue = drivers
    .flatMap((driver) => driver.prepared.wanted.map((callee) => ({ driver, callee })))
    .sort((a, b) => Number(isEdited(b.callee)) - Number(isEdited(a.callee)));
  const everyCallee = queue.map(({ callee }) => callee);
  const lanes = Math.min(request.jobs ?? (request.unconfined ? 1 : os.availableParallelism()), queue.length);
  let { budgetMs } = context.settings;
  const work = async (_: unknown, lane: number): Promise<void> => {
    for (let next; (next = queue.shift());) {
      observer.onProgress?.({ phase: tally.points.total > 0 ? 'failing' : 'running', ...tally.points });
      const spentMs = await next.driver.torture(
        next.callee,
        everyCallee,
        lane,
        budgetMs / (Math.floor(queue.length / lanes) + 1),
      );
      budgetMs -= spentMs / lanes;
    }
  };
  await allOf(Array.from({ length: lanes }, work));
}

const byPlace = ({ location: a }: { location?: Location }, { location: b }: { location?: Location }): number =>
  compareText(a?.file ?? '', b?.file ?? '') || (a?.line ?? 0) - (b?.line ?? 0);

export async function tortureUnits(context: Context, units: Unit[]): Promise<void> {
  const { tally } = context;
  const start = now();
  const files = await allOf(units.map((unit) => prepare(context, unit)));
  tally.driversMs = now() - start;
  requireNamedFunctions(context, files);
  tally.skipped.push(...files.flatMap((file) => file.skipped));
  const drivers = files.flatMap(({ program, ...rest }) => (program ? new Driver(context, { ...rest, program }) : []));
  try {
    await tortureAll(context, drivers);
  } finally {
    await Promise.all(drivers.map((driver) => driver.close()));
    // Lanes finish in any order.
    for (const list of [tally.functions, tally.skipped, tally.notices]) list.sort(byPlace);
  }
}
