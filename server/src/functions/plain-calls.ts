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
  private hasHung = false;
  /** The smallest call that was seen to be slow. */
  private slow?: Trial;
  private weightLimit = Infinity;

  constructor(
    private readonly place: Workplace,
    private readonly reporter: Reporter,
  ) {}

  /** Throws CannotCall if the function is not meant to return by itself. */
  async make(inputs: Input[], deadline?: number): Promise<void> {
    const { caller, callee, context } = this.place;
    let pending: Trial[] = inputs.map((input) => ({ callee, input }));
    while (!this.hasHung) {
      pending = pending.filter((trial) => weightOf(trial) < this.weightLimit);
      const limitMs = this.slow ? context.settings.timeoutMs : suspectMs(this.place);
      const made = await caller.screen(pending, { limitMs, deadline });
      const stopped = made.at(-1)?.stop && made.pop();
      this.results.push(...made);
      if (!stopped?.stop) return;
      // After a fault, running on is only its echo.
      const isEcho = !passes({ ...stopped, stop: undefined });
      if (isEcho) this.results.push(stopped);
      const isRetried = !isEcho && (await this.lookInto(stopped.trial, stopped.stop));
      pending = pending.slice(made.length + Number(!isRetried));
      this.hasHung ||= isEcho && this.results.filter(({ stop }) => stop).length > 1;
    }
  }

  /** True if the call deserves more time. */
  private async lookInto(trial: Trial, stop: Stop): Promise<boolean> {
    const { caller, callee, context } = this.place;
    const excuse = whyWaits(callee, stop, this.results.some(passes));
    if (excuse) throw new CannotCall(excuse);
    if (this.slow) {
      this.weightLimit = weightOf(this.slow);
      context.tally.lose(
        `${this.reporter.describe(trial)} takes more than ${duration(context.settings.timeoutMs)}, so larger inputs ` +
          'were left out. Raise the timeout, or state a limit with "// ordeal: require".',
        'limit',
      );
      return false;
    }
    // The smallest input that takes a while is done soon after, unless it never is.
    const input = await shrink(callee, trial.input, async (smaller) => {
      const [result] = await caller.screen([{ callee, input: smaller }], { limitMs: SHRINKING_LIMIT_MS });
      return result?.stop !== undefined;
    });
    const smallest = { callee, input };
    const run = hasLargeNumber(smallest) ? undefined : await caller.run(smallest);
    if (run?.stop) {
      this.reporter.reportHang(run, smallest);
      this.results.push({ trial: smallest, faults: [], sites: [], stop: run.stop });
      this.hasHung = true;
    } else this.slow = smallest;
    return !this.hasHung;
  }
}
