// Does jobs one at a time, each on fresh files, and starts its processes anew when it has to.
import { asset } from '../assets';
import { launcherCommand, type SupervisorReport } from '../confine/launcher';
import { removeTree } from '../confine/scratch';
import { UserError } from '../user-error';
import { Connection } from './connection';
import type { Selection } from './private-copy';
import type { Stage } from './stage';
import type { Job, JobResult, Run, Subject } from './types';
import type { KnownHangs } from './watchdog';

/** The runtime, by FD_PRELOAD: LD_PRELOAD could not name a path with a space in it. */
const PRELOAD = '/proc/self/fd/244';

/** Whether its runs may touch a real port or file. */
export function reachesOutside({ allow, unconfined }: Subject): boolean {
  return unconfined || allow.network || allow.paths.length > 0;
}

export interface LaneContext {
  subject: Subject;
  selection: Selection;
  knownHangs: KnownHangs;
  environment: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  onSupervisorReport(report: SupervisorReport): void;
}

export class Lane {
  private connection?: Connection;
  private queue: Promise<unknown> = Promise.resolve();
  private isStopped = false;

  constructor(
    private readonly context: LaneContext,
    private readonly stage: Stage,
  ) {}

  /** Only a sweep calls `onRun`, for each failure run that has something to tell. Throws if cancelled. */
  run(job: Job, onRun: (run: Run) => void = () => {}): Promise<JobResult> {
    const result = this.queue.then(() => this.runOnWritableFiles(job, onRun));
    this.queue = result.catch(() => {});
    return result;
  }

  /** Runs a plain or replay job to its end: as a pure one if it may be, and again in full if that was not enough. */
  async runWhole(job: Job): Promise<JobResult> {
    const result = await this.run(job);
    return job.pure && result.run.end?.handedOver ? this.run({ ...job, pure: false }) : result;
  }

  triedSoFar(): number {
    return this.connection?.triedSoFar() ?? 0;
  }

  endSweep(): void {
    this.connection?.endSweep();
  }

  stop(): void {
    this.isStopped = true;
    this.connection?.stop();
  }

  async close(): Promise<void> {
    this.stop();
    await this.queue;
    await this.connection?.close();
    removeTree(this.stage.temporary);
  }

  private async runOnWritableFiles(job: Job, onRun: (run: Run) => void): Promise<JobResult> {
    const { stage, context } = this;
    for (;;) {
      if (this.connection?.isBroken || (!job.pure && stage.isOutdated)) await this.disconnect();
      this.throwIfStopped();
      if (!this.connection && stage.isOutdated) stage.renew();
      this.connection ??= this.connect();
      const [result, report] = await this.connection.run(job, onRun);
      this.throwIfStopped();
      if (report.failure) throw new UserError(report.failure);
      if (stage.uproots(report.touched)) await this.disconnect();
      stage.restore(report.touched);
      const wasForWantOfCopy = report.denied
        .map(({ subject }) => context.selection.widen(subject, stage.relativeCwd) || stage.isOutdated)
        .includes(true);
      if (wasForWantOfCopy && !job.pure) continue;
      context.onSupervisorReport(report);
      return report.limits.length > 0 ? { ...result, lost: 'a limit was hit' } : result;
    }
  }

  private throwIfStopped(): void {
    this.context.signal?.throwIfAborted();
    if (this.isStopped) throw new Error('The lane has been stopped.');
  }

  private async disconnect(): Promise<void> {
    await this.connection?.close();
    this.connection = undefined;
  }

  private connect(): Connection {
    const { stage } = this;
    const { subject, knownHangs, environment } = this.context;
    const { program, scenario } = subject;
    const options = { cwd: stage.cwd, channel: true, report: true, preload: program.prebuilt ? PRELOAD : undefined };
    return new Connection(
      {
        command: [...launcherCommand(stage.confinement, options), program.executable, ...stage.args],
        environment: Object.entries({ ...environment, ...stage.variables }).map(([name, value]) => `${name}=${value}`),
        input: scenario.stdin,
        setup: stage.setup(PRELOAD),
        preload: program.prebuilt ? asset('libordeal.so') : '',
      },
      {
        isOpen: reachesOutside(subject),
        knownHangs,
        lastingPath: (file) => stage.lastingPath(file),
      },
    );
  }
}
