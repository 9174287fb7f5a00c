// Tries points by the fastest means that is true to a fresh start: a sweep where it can, else a replay.
import type { TortureRequest } from '../model';
import { whyNoVerdict } from './deaths';
import type { Lane } from './lane';
import type { Session } from './session';
import type { Job, JobResult, Outcome, Point, Run, Site } from './types';

/** Beyond the two that the plain runs used, a lane is started for each time that a share would take this long. */
const LANE_WORTH_MS = 400;
const REPLAYS_WORTH_A_LANE = 16;
const SHORT_RUN_MS = 10;

export interface FailureRunOptions {
  strategy: TortureRequest['strategy'];
  plainMs: number;
  onRun(run: Run): void;
  onLoss(reason: string, point: Point): void;
}

export class FailureRuns {
  /** For each site, the points that have been failed once. */
  readonly tried = new Map<Site, number>();
  /** Points that did not come again, because the program does not do the same every time. */
  missed = 0;
  private readonly hung = new Set<Site>();
  private isOutOfTime = false;

  constructor(
    private readonly session: Session,
    private readonly options: FailureRunOptions,
  ) {}

  /** `job` is what the runs have in common. */
  async try(job: Job, points: Point[]): Promise<void> {
    const lanes = Math.max(2, Math.ceil((points.length * this.options.plainMs) / LANE_WORTH_MS));
    const forkable: Point[] = [];
    const replays: Point[] = [];
    const canFork = this.options.strategy !== 'replay';
    for (const point of points)
      if (!this.hung.has(point.site))
        (canFork && point.occurrence <= point.site.pureCount ? forkable : replays).push(point);
    await this.sweep(job, forkable, Math.min(lanes, this.session.jobs), replays);
    const replay = async (point: Point, lane: Lane): Promise<void> =>
      this.noteReplay(point, await lane.run({ ...job, mode: 'replay', pure: false, plan: [point] }));
    const replayLanes = Math.max(lanes, replays.length / REPLAYS_WORTH_A_LANE);
    await this.session.share(this.stillWanted(replays), replayLanes, replay, this.options.plainMs < SHORT_RUN_MS);
  }

  /** Tries batch after batch until the time is up. */
  async tryFor(job: Job, batches: Iterable<Point[]>, budgetMs: number): Promise<void> {
    if (budgetMs <= 0) return;
    const runOut = (): void => {
      this.isOutOfTime = true;
      this.session.endSweeps();
      // A sweep that was still waiting for its lane has not heard.
      timer = setTimeout(runOut, 10);
    };
    let timer = budgetMs < 2 ** 31 ? setTimeout(runOut, budgetMs) : undefined;
    try {
      for (const batch of batches) {
        await this.try(job, batch);
        if (this.isOutOfTime) break;
      }
    } finally {
      clearTimeout(timer);
    }
  }

  private *stillWanted(points: Point[]): Generator<Point> {
    for (const point of points) {
      if (this.isOutOfTime) return;
      if (!this.hung.has(point.site)) yield point;
    }
  }

  private async sweep(job: Job, points: Point[], lanes: number, leftOver: Point[]): Promise<void> {
    const shares = deal(points, lanes);
    const { strategy } = this.options;
    await this.session.share(shares, lanes, async (plan, lane) => {
      const doubtful = new Set<Point>();
      const sweep: Job = { ...job, mode: 'sweep', pure: true, rollback: strategy !== 'fork' && !job.fence, plan };
      const { outcomes, lost } = await lane.run(sweep, (run) => {
        if (whyNoVerdict(run)) doubtful.add(run.point!);
        else this.noteRun(run);
      });
      for (let index = 0; index < plan.length; index++) {
        const point = plan[index]!;
        const outcome: Outcome = lost || (doubtful.size > 0 && doubtful.has(point)) ? 'untried' : outcomes[index]!;
        if (outcome === 'tried') this.count(point);
        else if (outcome !== 'skipped') leftOver.push(point);
      }
    });
  }

  private noteReplay(point: Point, { run, lost }: JobResult): void {
    if (run.point) this.noteRun(run);
    const loss = lost ?? whyNoVerdict(run);
    if (loss) this.options.onLoss(loss, point);
    else if (run.point) this.count(point);
    else this.missed++;
  }

  private noteRun(run: Run): void {
    if (run.point && run.stop && run.stop.reason !== 'run-length') this.hung.add(run.point.site);
    this.options.onRun(run);
  }

  private count({ site, persistent }: Point): void {
    if (!persistent) this.tried.set(site, (this.tried.get(site) ?? 0) + 1);
  }
}

/** A point's two runs stay together if that leaves no lane idle: else two lanes would wait out the same hang. */
function deal(points: Point[], lanes: number): Point[][] {
  const shares = Array.from({ length: Math.min(lanes, points.length) }, (): Point[] => []);
  const keepsPairs = points.length >= 2 * lanes;
  let turn = -1;
  for (const point of points) {
    if (!keepsPairs || !point.persistent || turn < 0) turn++;
    shares[turn % shares.length]!.push(point);
  }
  return shares.filter((share) => share.length > 0);
}
