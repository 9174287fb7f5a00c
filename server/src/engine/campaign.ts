// Everything that is done to one subject: the plain run, one against guard pages, and the failure runs.
import { now } from '../clock';
import type { Family, Shard, TortureRequest } from '../model';
import { unexplainedDeath, whyNoVerdict } from './deaths';
import { Examiner, isBadAccess, patienceOf } from './examiner';
import { FailureRuns } from './failure-runs';
import { Planner } from './plan';
import type { Session } from './session';
import type { Fault, Job, JobResult, Limits, Point, Run, Site } from './types';
import { instructionOf } from './uninit';

const PLAIN_LIMIT_MS = 30_000;
const SLOWDOWN_ALLOWED = 10;
const KNOWN_HANG_MS = 40;
const GRACE_MS = 2000;
/** Each batch retraces the plain run once in each lane. */
const BATCH_POINTS = 1 << 16;

export interface CampaignSettings {
  families: readonly Family[];
  timeoutMs: number;
  /** Infinite for every point. */
  budgetMs: number;
  poolRedzones?: boolean;
  strategy: TortureRequest['strategy'];
  shard?: Shard;
  /** Whether the user lets this site fail. Undefined if all may. */
  mayFail?: (site: Site) => boolean;
  goesFirst?: (site: Site) => boolean;
}

export interface CampaignListener {
  /** Called before any `onRun`. */
  onPlainRun(plain: JobResult): void;
  /** A run that has something to tell, with only the faults that hold. */
  onRun(run: Run): void;
  /** An essential run gave no answer. */
  onLoss(reason: string, point?: Point): void;
}

export class Campaign {
  /** The sites that may fail. */
  sites: Site[] = [];
  /** How long the points that are not essential took. */
  spentMs = 0;
  private failureRuns?: FailureRuns;

  constructor(
    private readonly session: Session,
    private readonly settings: CampaignSettings,
    private readonly listener: CampaignListener,
  ) {}

  triedAt(site: Site): number {
    return this.failureRuns?.tried.get(site) ?? 0;
  }

  async run(): Promise<void> {
    const { session, settings, listener } = this;
    const [plain, guarded] = await this.plainRuns();
    const { run } = plain;
    this.sites = settings.mayFail ? plain.sites.filter(settings.mayFail) : plain.sites;
    listener.onPlainRun(plain);
    const loss = plain.lost ?? whyNoVerdict(run);
    if (loss) listener.onLoss(loss);
    const neverEnds = run.stop?.reason === 'timeout';
    if (!run.stop && guarded.run.stop?.reason === 'timeout')
      listener.onLoss('against guard pages, it did not end in time');
    const limits = this.limitsAfter(neverEnds ? 0 : (run.end?.ms ?? 0));
    const examiner = new Examiner(session, patienceOf(limits), (settled) => listener.onRun(settled));
    examiner.consider(run);
    if (!run.end?.faulted) examiner.consider(onlyUnseen(guarded.run, run));
    await examiner.settle();
    if (neverEnds && this.sites.length > 0) listener.onLoss('it did not end, so no call was made to fail');
    else if (!plain.lost && !unexplainedDeath(run))
      await this.failPoints(plain, this.failureJob(plain, guarded, limits), examiner);
  }

  private limitsAfter(plainMs: number): Limits {
    const { runSeconds } = this.session.subject.scenario;
    const { timeoutMs } = this.settings;
    const slowest = SLOWDOWN_ALLOWED * plainMs;
    return {
      plainMs: Math.max(PLAIN_LIMIT_MS, timeoutMs, slowest),
      failureMs: Math.max(timeoutMs, slowest),
      knownHangMs: Math.max(KNOWN_HANG_MS, slowest),
      runLengthMs: runSeconds && runSeconds * 1000,
      graceMs: GRACE_MS,
    };
  }

  private plainRuns(): Promise<[JobResult, JobResult]> {
    const { families, poolRedzones, strategy } = this.settings;
    const pure = strategy !== 'replay';
    const job: Job = { mode: 'plain', plan: [], families, poolRedzones, pure, limits: this.limitsAfter(0) };
    // The slower one starts first.
    const guarded = this.session.lane(1).runWhole({ ...job, fence: { side: 'aligned' } });
    const plain = this.session.lane(0).runWhole({ ...job, survey: true });
    return Promise.all([plain, guarded]);
  }

  private failureJob({ run }: JobResult, guarded: JobResult, limits: Limits): Job {
    const { end } = run;
    const isRepeatable = end?.exitCode === 0 && end.stdoutDigest === guarded.run.end?.stdoutDigest;
    return {
      ...run.job,
      survey: false,
      limits,
      muted: run.faults.map(({ signature }) => signature),
      onlyStacks: this.settings.mayFail && this.sites.map(({ stack }) => stack.key),
      compareWith: isRepeatable ? end : undefined,
    };
  }

  private async failPoints(plain: JobResult, job: Job, examiner: Examiner): Promise<void> {
    const { session, sites, listener } = this;
    const { budgetMs, goesFirst, strategy, shard } = this.settings;
    const planner = new Planner(sites, shard);
    const runs = (this.failureRuns = new FailureRuns(session, {
      strategy,
      plainMs: plain.run.end?.ms ?? 0,
      onRun: (run) => examiner.consider(run),
      onLoss: (reason, point) =>
        (budgetMs === Infinity || planner.isEssential(point)) && listener.onLoss(reason, point),
    }));
    // A prebuilt program has no checks of its own, so guard pages are worth their cost.
    const { prebuilt } = session.subject.program;
    const essentialJob: Job = prebuilt ? { ...job, fence: { side: 'aligned' } } : job;
    const inOneGo = budgetMs === Infinity && !prebuilt && !goesFirst;
    const turns = goesFirst ? [sites.filter(goesFirst), sites.filter((site) => !goesFirst(site))] : [sites];
    for (const turn of inOneGo ? [] : turns) {
      await runs.try(essentialJob, planner.essential(turn));
      await examiner.settle();
    }
    const start = now();
    await runs.tryFor(job, planner.batches(BATCH_POINTS, inOneGo), budgetMs);
    this.spentMs = now() - start;
    await examiner.settle();
    if (runs.missed > 0 && runs.tried.size === 0)
      listener.onLoss('none of its calls came again in the same way, so none could be made to fail');
  }
}

/** Of the run against guard pages, only what the plain run could not see. */
function onlyUnseen(run: Run, plain: Run): Run {
  const seen = new Set(plain.faults.filter(isBadAccess).map(instructionOf));
  const isUnseen = (fault: Fault): boolean => {
    const isPageFault = fault.isFatal && !fault.isDamage && fault.count === 0;
    const straddlesEnd = fault.kind === 'overrun' && fault.count > 1 && fault.offset === fault.size;
    return (isPageFault || straddlesEnd) && !seen.has(instructionOf(fault));
  };
  const accesses = run.faults.filter(isBadAccess);
  // What follows a fault of the plain run may be its echo.
  const end = accesses.findIndex((fault) => !isUnseen(fault));
  return { ...run, faults: end < 0 ? accesses : accesses.slice(0, end), stop: undefined };
}
