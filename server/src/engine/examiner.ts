// Some faults are only suspicions, and some name the wrong line. Further runs settle them before anything is shown.
import type { Session } from './session';
import type { Fault, Job, Limits, Run, Stack } from './types';
import { UninitProver } from './uninit';

/** Makes the run again, with changes to its job. */
export type Rerun = (run: Run, changes?: Partial<Job>) => Promise<Run>;

const COMPLAINT = /error|fail|cannot|can't|could ?n[o']t|unable|warning|memory|alloc|oom|abort|fatal/gi;

const isSuspicion = ({ kind, isDamage, holder }: Fault): boolean =>
  isDamage || holder !== 0 || kind === 'unwritten-read' || kind === 'output-differs';
const complaintsIn = (text = ''): string[] => text.toLowerCase().match(COMPLAINT) ?? [];

export function isBadAccess({ kind }: Fault): boolean {
  return kind === 'overrun' || kind === 'underrun' || kind === 'use-after-free';
}

/** How long to wait for a run that only repeats another. */
export function patienceOf({ knownHangMs }: Limits): number {
  return Math.max(400, 2 * knownHangMs);
}

/** The job that makes this one run and no other. */
export function jobOf({ job, point }: Run): Job {
  const mode = point ? 'replay' : 'plain';
  return { ...job, mode, plan: point ? [point] : [], rollback: false, survey: false, compareWith: undefined };
}

export class Examiner {
  private readonly held: Run[] = [];
  private readonly uninit = new UninitProver();
  /** By the fault's signature: the store that kept the pointer. */
  private readonly keepers = new Map<number, Promise<Stack | undefined>>();

  /** `emit` gets runs whose faults all hold: an unwritten read that is left does change what the program does. */
  constructor(
    private readonly session: Session,
    /** A run that has taken this long is taken not to end. */
    private readonly patienceMs: number,
    private readonly emit: (run: Run) => void,
  ) {}

  consider(run: Run): void {
    if (run.faults.some(isSuspicion)) this.held.push(run);
    else this.emit(run);
  }

  async settle(): Promise<void> {
    const held = this.held.splice(0);
    await this.session.share(held, held.length, async (suspect, lane) => {
      // Always on one lane, since a program may print its own paths.
      const rerun: Rerun = async (run, changes) => {
        const limits = { ...run.job.limits, plainMs: this.patienceMs, failureMs: this.patienceMs };
        const result = await lane.runWhole({ ...jobOf(run), limits, ...changes });
        return result.run;
      };
      const proven = await this.uninit.prove(suspect, rerun);
      const faults: Fault[] = [];
      for (const fault of proven.faults) {
        const located = fault.isDamage ? await findCulprit(proven, fault, rerun) : undefined;
        if (located) this.emit(located);
        else if (fault.holder) faults.push({ ...fault, keptStack: await this.keeperOf(proven, fault, rerun) });
        else if (fault.kind !== 'output-differs' || (await failsSilently(proven, rerun))) faults.push(fault);
      }
      this.emit({ ...proven, faults });
    });
  }

  private keeperOf(run: Run, { signature, holder }: Fault, rerun: Rerun): Promise<Stack | undefined> {
    const find = async (): Promise<Stack | undefined> => {
      const { faults } = await rerun(run, { watch: holder, pure: false });
      return faults.find((fault) => fault.kind === 'kept' && fault.signature === signature)?.stack;
    };
    if (!this.keepers.has(signature)) this.keepers.set(signature, find());
    return this.keepers.get(signature)!;
  }
}

/** Puts the damaged block against a protected page, so that the write itself faults. */
async function findCulprit(run: Run, damage: Fault, rerun: Rerun): Promise<Run | undefined> {
  const side = damage.kind === 'overrun' ? 'end' : 'start';
  const fenced = await rerun(run, { fence: { side, stack: damage.blockStack } });
  const faults = fenced.faults.filter((fault) => fault.kind === damage.kind && fault.isFatal && !fault.isDamage);
  return faults.length > 0 ? { ...fenced, faults, stop: undefined } : undefined;
}

async function failsSilently(run: Run, rerun: Rerun): Promise<boolean> {
  const usual = complaintsIn(run.job.compareWith?.stdout);
  if (complaintsIn(run.end?.stdout).some((word) => !usual.includes(word))) return false;
  const plain = { ...run, point: undefined };
  const [before, failed, after] = [await rerun(plain), await rerun(run), await rerun(plain)];
  const digest = before.end?.stdoutDigest;
  return digest === after.end?.stdoutDigest && failed.end?.exitCode === 0 && failed.end.stdoutDigest !== digest;
}
