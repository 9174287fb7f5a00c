// One launcher and the program below it, doing one job at a time.
import { parseSupervisorReport, type SupervisorReport } from '../confine/launcher';
import { addon, type LaneOptions, type NativeLane } from './addon';
import { EventDecoder } from './events';
import { decodeOutcomes, encodeJob, plannedBytes } from './jobs';
import type { Job, JobResult, Outcome, Run, Site, Stack, Stop } from './types';
import { TICK_MS, Watchdog, type KnownHangs } from './watchdog';

export interface Surroundings {
  isOpen: boolean;
  knownHangs: KnownHangs;
  lastingPath: (path: string) => string;
}

/** Groups a job's events by run. A sweep's failure runs are handed on as they end. */
class Gathering {
  readonly sites: Omit<Site, 'order'>[] = [];
  readonly samples: { thread: number; stack?: Stack }[] = [];
  own: Run;
  stop?: Stop;
  private current?: Run;

  constructor(
    private readonly job: Job,
    private readonly onRun: (run: Run) => void,
  ) {
    this.own = { job, faults: [] };
  }

  add(events: ReturnType<EventDecoder['decode']>): void {
    for (const event of events) {
      if (event.type === 'site') this.sites.push(event.site);
      else if (event.type === 'sample') this.samples.push(event);
      else if (event.type === 'fault') this.runOf(event.planIndex).faults.push(event.fault);
      else {
        Object.assign(this.runOf(event.planIndex), { end: event.end, stop: event.end.stopped ? this.stop : undefined });
        this.handOn();
      }
    }
  }

  handOn(): void {
    if (this.current) this.onRun(this.current);
    this.current = undefined;
  }

  private runOf(planIndex: number): Run {
    const point = this.job.plan[planIndex];
    if (this.job.mode !== 'sweep' || !point) return Object.assign(this.own, point && { point });
    if (this.current?.point !== point) this.handOn();
    return (this.current ??= { job: this.job, point, faults: [] });
  }
}

export class Connection {
  /** It can take no more jobs. */
  isBroken = false;
  private readonly native: NativeLane;
  private readonly decoder: EventDecoder;
  private readonly exited: Promise<void>;
  private hasExited = false;
  private active?: { job: Job; finish: () => void };
  private closing?: Promise<void>;

  constructor(
    options: LaneOptions,
    private readonly surroundings: Surroundings,
  ) {
    const { promise, resolve: noteExit } = Promise.withResolvers<void>();
    this.exited = promise;
    this.decoder = new EventDecoder(surroundings.lastingPath);
    this.native = new (addon().Lane)(options, (waitStatus) => {
      if (waitStatus !== undefined) {
        this.hasExited = this.isBroken = true;
        noteExit();
      }
      this.active?.finish();
    });
  }

  async run(job: Job, onRun: (run: Run) => void): Promise<[JobResult, SupervisorReport]> {
    const { native } = this;
    const gathering = new Gathering(job, onRun);
    const gather = (jobIsOver = false): void => gathering.add(this.decoder.decode(native.takeEvents(jobIsOver)));
    native.submit(encodeJob(job));
    if (!this.hasExited) await this.watch(job, gathering, gather);
    gather(true);
    gathering.handOn();
    const report = parseSupervisorReport(native.takeSupervisorReport());
    const lost = this.loss();
    if (lost) this.isBroken = true;
    const sites = gathering.sites.reverse().map((site, order) => ({ ...site, order }));
    return [
      { run: gathering.own, outcomes: this.outcomesOf(job), sites, denied: report.denied.length > 0, lost },
      report,
    ];
  }

  /** How many points of the job in progress have been tried. */
  triedSoFar(): number {
    const job = this.active?.job;
    return job
      ? this.outcomesOf(job).filter((outcome, at) => outcome === 'tried' && !job.plan[at]!.persistent).length
      : 0;
  }

  endSweep(): void {
    if (this.active) this.native.endSweep();
  }

  /** Ends the launcher, and with it every process of the lane. The job in progress comes back as lost. */
  stop(): void {
    this.isBroken = true;
    if (!this.hasExited) this.native.stop();
  }

  /** Not to be called during a job. */
  close(): Promise<void> {
    this.stop();
    // Nothing need wait for the memory to be given back.
    return (this.closing ??= this.exited.then(() => void setImmediate(() => this.native.dispose())));
  }

  private watch(job: Job, gathering: Gathering, gather: () => void): Promise<void> {
    const watchdog = new Watchdog({
      isOpen: this.surroundings.isOpen,
      knownHangs: this.surroundings.knownHangs,
      native: this.native,
      job,
      takeSamples: () => (gather(), gathering.samples.splice(0)),
      onStop: (stop) => (gather(), (gathering.stop = stop)),
      onSilence: () => this.stop(),
    });
    return new Promise((resolve, reject) => {
      const tick = async (): Promise<void> => {
        gather();
        await watchdog.look();
        if (this.active === active) timer.refresh();
      };
      const timer = setTimeout(() => void tick().catch(reject), TICK_MS);
      const finish = (): void => {
        clearTimeout(timer);
        watchdog.dismiss();
        this.active = undefined;
        resolve();
      };
      const active = (this.active = { job, finish });
    });
  }

  private outcomesOf({ plan }: Job): Outcome[] {
    return plan.length > 0 ? decodeOutcomes(this.native.readJob(plannedBytes(plan))) : [];
  }

  private loss(): string | undefined {
    if (this.hasExited) {
      const lastWords = this.native.errorOutput().toString().trim().split('\n').at(-1);
      return `the engine inside the program ended or never started${lastWords ? ` (${lastWords.slice(-300)})` : ''}`;
    }
    if (this.decoder.sawDamage) return "the program overwrote the engine's memory";
    return this.native.status().overflowed ? 'the engine ran out of room for its records' : undefined;
  }
}
