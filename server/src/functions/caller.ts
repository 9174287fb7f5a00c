// Makes trials on one lane: many in one batch to see which go wrong, and one alone to be sure of it.
import { now } from '../clock';
import { callTable } from '../engine/calls';
import type { CampaignSettings } from '../engine/campaign';
import { whyNoVerdict } from '../engine/deaths';
import type { Lane } from '../engine/lane';
import type { Fault, Job, Point, Run, Site, Stop } from '../engine/types';
import { bytesOf, encodeTrials, type Trial } from './encode';

const BATCH_TRIALS = 2048;
const BATCH_BYTES = 4 << 20;
const GRACE_MS = 2000;
const KNOWN_HANG_MS = 200;
const NO_SITE = { key: 0 } as Site;

export interface Result {
  trial: Trial;
  faults: Fault[];
  /** The calls that could have failed. Only known if none did. */
  sites: Site[];
  stop?: Stop;
  /** Why it gave no answer. */
  lost?: string;
}

export interface Patience {
  /** A run is stopped after this long. */
  limitMs: number;
  /** No trial is begun after this moment. */
  deadline?: number;
}

function siteOf({ signature, stack, size, count }: Fault, order: number): Site[] {
  const call = callTable()[size];
  return stack && call ? [{ key: signature, order, stack, call, count, pureCount: count }] : [];
}

function firstBatchOf(trials: Trial[]): Trial[] {
  let bytes = 0;
  const end = trials.findIndex(({ input, follower }, index) => {
    bytes += (trials[index - 1]?.input === input ? 0 : bytesOf(input)) + (follower ? bytesOf(follower.input) : 0);
    return index > 0 && (bytes > BATCH_BYTES || index === BATCH_TRIALS);
  });
  return end < 0 ? trials : trials.slice(0, end);
}

export class Caller {
  /** Keys of the only stacks that a persistent failure may reach. */
  onlyStacks?: number[];

  constructor(
    private readonly lane: Lane,
    private readonly settings: CampaignSettings,
  ) {}

  /** The results of the first so many trials: all, unless one had to be stopped or the deadline came. */
  async screen(trials: Trial[], patience: Patience): Promise<Result[]> {
    const results: Result[] = [];
    const mayGoOn = (): boolean => !results.at(-1)?.stop && now() < (patience.deadline ?? Infinity);
    while (results.length < trials.length && mayGoOn()) {
      const batch = firstBatchOf(trials.slice(results.length, results.length + BATCH_TRIALS + 1));
      const answers = this.settings.strategy === 'replay' ? [] : await this.sweep(batch, patience);
      for (const [index, trial] of batch.entries()) {
        if (results.at(-1)?.stop || (!answers[index] && !mayGoOn())) break;
        results.push(answers[index] ?? (await this.alone(trial, patience.limitMs)));
      }
    }
    return results;
  }

  /** The trial as a run of its own, which can be made again. */
  async run(trial: Trial): Promise<Run> {
    const job = this.jobFor(trial, this.settings.timeoutMs);
    return (await this.lane.runWhole({ ...job, limits: { ...job.limits, knownHangMs: KNOWN_HANG_MS } })).run;
  }

  private jobFor(trial: Trial, limitMs: number): Job {
    const { families, strategy } = this.settings;
    const limits = { plainMs: limitMs, failureMs: limitMs, knownHangMs: limitMs, graceMs: GRACE_MS };
    const plan = trial.point ? [trial.point] : [];
    const shared = { families, limits, onlyStacks: this.onlyStacks, pure: strategy !== 'replay' };
    return { ...shared, mode: trial.point ? 'replay' : 'plain', plan, input: encodeTrials([trial]) };
  }

  /** For a call that starts threads or processes, or changes files. */
  private async alone(trial: Trial, limitMs: number): Promise<Result> {
    const { run, sites, lost } = await this.lane.run({
      ...this.jobFor(trial, limitMs),
      pure: false,
      survey: !trial.point,
    });
    const loss = whyNoVerdict(run);
    return { trial, faults: run.faults, sites, stop: run.stop, lost: lost ?? loss };
  }

  /** Has no result for a trial that the sweep could not make. */
  private async sweep(trials: Trial[], { limitMs, deadline = Infinity }: Patience): Promise<(Result | undefined)[]> {
    const plan = trials.map(({ point }): Point => ({ site: NO_SITE, occurrence: 0, persistent: false, ...point }));
    const rollback = this.settings.strategy !== 'fork';
    const job: Job = { ...this.jobFor(trials[0]!, limitMs), mode: 'sweep', batch: true, rollback, plan };
    const runs = new Map<Point | undefined, Run>();
    const leftMs = deadline - now();
    const timer = leftMs < 2 ** 31 ? setTimeout(() => this.lane.endSweep(), leftMs) : undefined;
    const { outcomes, lost } = await this.lane
      .run({ ...job, input: encodeTrials(trials) }, (run) => runs.set(run.point, run))
      .finally(() => clearTimeout(timer));
    return trials.map((trial, index) => {
      const run = runs.get(plan[index]);
      if (lost || outcomes[index] !== 'tried' || (run && whyNoVerdict(run))) return undefined;
      // A call that a rollback began and a fork made again has told its sites twice.
      const told = new Map(run?.faults.filter(({ kind }) => kind === 'site').map((site) => [site.signature, site]));
      const faults = run?.faults.filter(({ kind }) => kind !== 'site') ?? [];
      return { trial, faults, sites: [...told.values()].flatMap(siteOf), stop: run?.stop };
    });
  }
}
