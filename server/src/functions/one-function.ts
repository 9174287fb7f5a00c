// Everything that is done to one function: calls with each input, and then with each call inside it failing.
import { now } from '../clock';
import { counted } from '../report/words';
import { noteIfAssumed } from './assumptions';
import type { Result } from './caller';
import { isOurShortcoming, whyInvalid } from './excuses';
import { FailingCalls } from './failing-calls';
import { generateInputs } from './inputs/generate';
import { whyMisread } from './misreading';
import { PlainCalls } from './plain-calls';
import { CannotCall } from './planning/plan';
import { Reporter } from './reporter';
import { passes, type Symptom } from './symptoms';
import type { Workplace } from './workplace';

const DEFAULT_SEED = 1;

export class FunctionTorture {
  /** How long the runs that are not essential took. */
  spentMs = 0;
  private readonly reporter: Reporter;

  constructor(
    private readonly place: Workplace,
    private readonly budgetMs: number,
  ) {
    this.reporter = new Reporter(place);
  }

  /** Returns the number of valid inputs. Throws CannotCall if the calls show that there are none. */
  async run(): Promise<number> {
    const { callee, context, symptoms } = this.place;
    const { essential, further } = generateInputs(callee, context.request.seed ?? DEFAULT_SEED);
    const calls = new PlainCalls(this.place, this.reporter);
    await calls.make(essential);
    // Every shard has to come to the same points.
    if (context.settings.shard && context.settings.budgetMs > 0) await calls.make(further);
    else await this.withinBudget((deadline) => calls.make(further, deadline));
    const reasons = calls.results.map((result) => whyInvalid(result, context.places));
    if (reasons.every(Boolean))
      throw new CannotCall(reasons.find(isOurShortcoming) ?? reasons[0] ?? 'it takes too long');
    const results = calls.results.filter(({ lost }, index) => !lost && !reasons[index]);
    const found = symptoms.among(results);
    for (const { fault } of found) {
      const reason = await whyMisread(this.place, fault, results);
      if (reason) throw new CannotCall(reason);
    }
    this.noteUnjudged(calls.results, reasons);
    const unfair = new Set<Result>();
    for (const symptom of found)
      if (await noteIfAssumed(this.place, symptom, results)) for (const result of symptom.results) unfair.add(result);
    const fair = results.filter((result) => !unfair.has(result));
    for (const symptom of symptoms.among(fair)) await this.reporter.report(symptom, fair);
    await this.failCalls(results.filter(passes), found);
    return results.length;
  }

  private async withinBudget(work: (deadline: number) => Promise<void>): Promise<void> {
    const start = now();
    await work(start + this.budgetMs - this.spentMs);
    this.spentMs += now() - start;
  }

  private noteUnjudged(results: Result[], reasons: (string | undefined)[]): void {
    const { tally } = this.place.context;
    const { name, location } = this.place.callee.subject.function;
    const lost = results.find((result) => result.lost);
    if (lost) tally.lose(`${this.reporter.describe(lost.trial)} gave no verdict: ${lost.lost}.`);
    const unjudged = reasons.filter(isOurShortcoming);
    const message = `${counted(unjudged.length, 'input')} of ${name} could not be judged: ${unjudged[0]}.`;
    if (unjudged.length > 0) tally.notice({ code: 'blind-spot', message, location });
  }

  private async failCalls(plain: Result[], known: Symptom[]): Promise<void> {
    const { context, symptoms } = this.place;
    const calls = new FailingCalls(this.place, this.reporter, plain);
    context.tally.points.total += calls.total;
    try {
      await calls.makeEssential();
      await this.withinBudget((deadline) => calls.makeFurther(deadline));
    } finally {
      const { tried } = calls;
      for (const site of calls.sites)
        context.count(site, tried.get(site) ?? 0, this.place.callee.subject.function.name);
    }
    // Each call that leads to a symptom is one of its triggers. One that is enough when it fails once comes first.
    const faulty = calls.results.filter(({ faults }) => faults.length > 0);
    const byTrigger = Map.groupBy(faulty, ({ trial }) => trial.point!.site.key);
    for (const results of byTrigger.values()) {
      for (const symptom of symptoms.among(results)) {
        if (known.some(({ key }) => key === symptom.key) && symptom.fault.kind !== 'unwritten-read') continue;
        if (await noteIfAssumed(this.place, symptom, results)) continue;
        const once = symptom.results.filter(({ trial }) => !trial.point?.persistent);
        await this.reporter.report(once.length > 0 ? { ...symptom, results: once } : symptom, results);
      }
    }
  }
}
