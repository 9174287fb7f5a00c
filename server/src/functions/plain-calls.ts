// Calls one function with its inputs, with nothing failing, and tells a hang from mere slowness.
import type { Stop } from '../engine/types';
import { duration } from '../report/words';
import type { Result } from './caller';
import type { Trial } from './encode';
import { whyWaits } from './excuses';
import { numberFor, type Input } from './inputs/input';
import { shrink } from './inputs/shrink';
import { CannotCall, LARGEST_SIZE } from './planning/plan';
import type { Reporter } from './reporter';
import { passes, weightOf } from './symptoms';
import { suspectMs, type Workplace } from './workplace';

const SHRINKING_LIMIT_MS = 100;

/** A loop that counts up to it may end in its own good time. */
function hasLargeNumber({ callee, input }: Trial): boolean {
  return callee.roles.some((role, index) => Math.abs(Number(numberFor(role, index, input) ?? 0)) > LARGEST_SIZE);
}

export class PlainCalls {
  readonly results: Result[] = [];
  /** The smallest call that was seen to be slow. */
  private slow?: Trial;
  /** Leaves out the calls that would only be waited for in vain. */
  private readonly filters: ((trial: Trial) => boolean)[] = [];

  constructor(
    private readonly place: Workplace,
    private readonly reporter: Reporter,
  ) {}

  /** Throws CannotCall if the function is not meant to return by itself. */
  async make(inputs: Input[], deadline?: number): Promise<void> {
    const { caller, callee, context } = this.place;
    for (let pending: Trial[] = inputs.map((input) => ({ callee, input })); ;) {
      pending = pending.filter((trial) => this.filters.every((keeps) => keeps(trial)));
      const limitMs = this.slow ? context.settings.timeoutMs : suspectMs(this.place);
      const made = await caller.screen(pending, { limitMs, deadline });
      const stopped = made.at(-1)?.stop && made.pop();
      this.results.push(...made);
      if (!stopped?.stop) return;
      pending = pending.slice(made.length);
      // After a fault, running on is only its echo.
      if (passes({ ...stopped, stop: undefined })) await this.lookInto(stopped.trial, stopped.stop);
      else this.endWith(stopped);
    }
  }

  private endWith(result: Result): void {
    this.results.push(result);
    this.filters.push(() => false);
  }

  /** Leaves the trial out from now on, or allows it more time. */
  private async lookInto(trial: Trial, stop: Stop): Promise<void> {
    const { caller, callee, context } = this.place;
    const excuse = whyWaits(trial, stop, this.results.some(passes));
    if (excuse) throw new CannotCall(excuse);
    if (this.slow) return this.leaveOutLarger(trial, this.slow);
    // The smallest input that takes a while is done soon after, unless it never is.
    const input = await shrink(callee, trial.input, async (smaller) => {
      const [result] = await caller.screen([{ callee, input: smaller }], { limitMs: SHRINKING_LIMIT_MS });
      return result?.stop !== undefined;
    });
    const smallest = { callee, input };
    if (hasLargeNumber(smallest)) {
      this.filters.push((each) => !hasLargeNumber(each));
      const message = `${this.reporter.describe(smallest)} takes too long, so such large numbers were left out.`;
      return context.tally.notice({ code: 'blind-spot', message, location: callee.subject.function.location });
    }
    const run = await caller.run(smallest);
    if (run.stop) {
      this.reporter.reportHang(run, smallest);
      this.endWith({ trial: smallest, faults: [], sites: [], stop: run.stop });
    } else this.slow = smallest;
  }

  private leaveOutLarger(trial: Trial, slow: Trial): void {
    const { tally, settings } = this.place.context;
    const limit = Math.min(weightOf(slow), weightOf(trial));
    this.filters.push((each) => weightOf(each) < limit);
    tally.lose(
      `${this.reporter.describe(trial)} takes more than ${duration(settings.timeoutMs)}, so large inputs were left ` +
        'out. Raise the timeout, or state a limit with "// ordeal: require".',
      'limit',
    );
  }
}
