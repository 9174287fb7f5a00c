// What a torture has learnt so far, besides its findings.
import type { CallCoverage, Denial, Notice, PlainRun, Report } from '../model';

const MAX_DENIALS = 50;

export class Tally {
  readonly points = { total: 0, tried: 0 };
  readonly plainRuns: PlainRun[] = [];
  readonly functions: Report['functions'] = [];
  readonly skipped: Report['skipped'] = [];
  incomplete = false;
  /** Building that could only be done once the functions were known. */
  driversMs = 0;
  readonly #notices = new Map<string, Notice>();
  readonly #denied = new Map<string, Denial>();
  readonly #coverage = new Map<string, CallCoverage>();

  get notices(): Notice[] {
    return [...this.#notices.values()];
  }

  get denied(): Denial[] {
    return [...this.#denied.values()];
  }

  get coverage(): CallCoverage[] {
    return [...this.#coverage.values()];
  }

  notice(notice: Notice): void {
    this.#notices.set(JSON.stringify([notice.message, notice.location]), notice);
  }

  /** Something that had to be tested was not. */
  lose(message: string, code: Notice['code'] = 'lost'): void {
    this.incomplete = true;
    this.notice({ code, message });
  }

  deny(denial: Denial): void {
    if (this.#denied.size < MAX_DENIALS) this.#denied.set(`${denial.call} ${denial.subject}`, denial);
  }

  cover(call: CallCoverage): void {
    const key = JSON.stringify([call.call, call.location]);
    const { points = 0, tried = 0, scenarios: known = [] } = this.#coverage.get(key) ?? {};
    const scenarios = [...new Set([...known, ...call.scenarios])];
    this.#coverage.set(key, { ...call, scenarios, points: points + call.points, tried: tried + call.tried });
  }
}
