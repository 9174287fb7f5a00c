// Makes the calls inside one function fail in turn, for each of its inputs.
import { Planner } from '../engine/plan';
import type { Fault, Site } from '../engine/types';
import type { Result } from './caller';
import type { Trial } from './encode';
import type { Input } from './inputs/input';
import type { Reporter } from './reporter';
import { weightOf } from './symptoms';
import { suspectMs, type Workplace } from './workplace';

/** An input that makes more calls than this, and none that is new, is only failed in an exhaustive run. */
const FEW_POINTS = 64;
/** From here on, an input that comes to a site more often shows nothing new. */
const MANY_OCCURRENCES = 4;

const pointsOf = (sites: Site[]): number => sites.reduce((sum, { count }) => sum + count, 0);

export class FailingCalls {
  readonly results: Result[] = [];
  readonly sites: Site[] = [];
  private readonly essential: Trial[] = [];
  private readonly further: Trial[] = [];
  private readonly plain = new Map<Input, Result>();
  private readonly hung = new Set<number | undefined>();

  /** `plain` are calls that did their work with nothing failing. */
  constructor(
    private readonly place: Workplace,
    private readonly reporter: Reporter,
    plain: Result[],
  ) {
    const { mayFail, shard, budgetMs } = place.context.settings;
    const seen = new Set<string>();
    const callsSome = plain.filter(({ sites }) => sites.length > 0);
    for (const result of callsSome.sort((a, b) => weightOf(a.trial) - weightOf(b.trial))) {
      const { trial, sites: all } = result;
      this.plain.set(trial.input, result);
      const sites = mayFail ? all.filter(mayFail) : all;
      const known = seen.size;
      for (const { key, count } of sites) seen.add(`${key} ${Math.min(count, MANY_OCCURRENCES)}`);
      const isNew = seen.size > known;
      if (!isNew && pointsOf(sites) > FEW_POINTS && budgetMs < Infinity) continue;
      this.sites.push(...sites);
      const planner = new Planner(sites, shard);
      for (const points of planner.batches(Infinity, true))
        for (const point of points)
          (isNew && planner.isEssential(point) ? this.essential : this.further).push({ ...trial, point });
    }
    if (mayFail) place.caller.onlyStacks = [...new Set(this.sites.map(({ stack }) => stack.key))];
  }

  get total(): number {
    return pointsOf(this.sites);
  }

  /** For each site, the points that have been failed once. */
  get tried(): Map<Site, number> {
    const tried = new Map<Site, number>();
    for (const { trial, lost } of this.results) {
      const { site, persistent } = trial.point!;
      if (!persistent && !lost) tried.set(site, (tried.get(site) ?? 0) + 1);
    }
    return tried;
  }

  async makeEssential(): Promise<void> {
    await this.make(this.essential);
    const { trial, lost } = this.results.find((result) => result.lost) ?? {};
    if (trial)
      this.place.context.tally.lose(`A failure run of ${this.reporter.describe(trial)} gave no verdict: ${lost}.`);
  }

  makeFurther(deadline: number): Promise<void> {
    return this.make(this.further, deadline);
  }

  /** A descriptor has leaked only if the same call opens and closes it when nothing fails. */
  private withoutKeptDescriptors(result: Result): Result {
    const { sites = [], faults = [] } = this.plain.get(result.trial.input) ?? {};
    const isUsuallyClosed = ({ kind, blockStack }: Fault): boolean =>
      sites.some(({ stack }) => stack.key === blockStack?.key) &&
      !faults.some((usual) => usual.kind === kind && usual.blockStack?.key === blockStack?.key);
    return { ...result, faults: result.faults.filter((each) => each.kind !== 'fd-left-open' || isUsuallyClosed(each)) };
  }

  private async make(trials: Trial[], deadline?: number): Promise<void> {
    const { caller } = this.place;
    for (let pending = trials; ;) {
      pending = pending.filter(({ point }) => !this.hung.has(point?.site.key));
      const made = await caller.screen(pending, { limitMs: suspectMs(this.place), deadline });
      for (const result of made) this.results.push(this.withoutKeptDescriptors(result));
      const last = made.at(-1);
      if (!last?.stop) return;
      const run = await caller.run(last.trial);
      this.results.splice(-1, 1, this.withoutKeptDescriptors({ ...last, faults: run.faults }));
      if (run.stop) {
        this.hung.add(last.trial.point?.site.key);
        this.reporter.reportHang(run, last.trial);
      }
      pending = pending.slice(made.length);
    }
  }
}
