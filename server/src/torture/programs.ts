// Tortures whole programs, a scenario at a time.
import type { Program } from '../build/types';
import { CONFIG_FILE } from '../config/config';
import { Campaign } from '../engine/campaign';
import { signalName } from '../engine/deaths';
import type { JobResult, Point, Run, Subject } from '../engine/types';
import { callName, Judge } from '../findings/judge';
import { placeName } from '../findings/wording';
import type { PlainRun } from '../model';
import { noteGaps } from '../pools/gaps';
import { duration } from '../report/words';
import { UserError } from '../user-error';
import type { Context } from './context';

const GIVE_ARGUMENTS = `If it needs arguments, give them after --, or in a scenario in ${CONFIG_FILE}.`;
const TAKES_ARGUMENTS = /\bmain\s*\(\s*int\b/;
const PROGRESS_MS = 100;
const USAGE = /(^|\n|: )\s*(usage|use)\s*:|\busage\b.*[<[]|--help|(number of|missing|expected|few) arg/i;
/** A program that has made more calls than this did not exit at once. */
const USAGE_CALLS = 50;
const PRINTING_CALLS = ['write', 'fwrite', 'fputs', 'fputc', 'fprintf', 'fflush'];

function endingOf({ end, stop, faults }: Run): string {
  if (stop) return stop.reason === 'deadlock' ? 'was stuck' : `was stopped after ${duration(stop.limitMs)}`;
  if (!end) return 'was lost';
  const crashed = end.faulted && (end.exitCode ?? 0) > 128 && faults.some(({ isFatal }) => isFatal);
  if (crashed) return 'ended in a fault';
  return end.signal ? `was killed by ${signalName(end.signal)}` : `exited with status ${end.exitCode}`;
}

function plainRunOf({ program, scenario }: Subject, { run }: JobResult): PlainRun {
  const { allocations = 0, frees = 0, bytes = 0, ms = 0, stdout = '', stderr = '', exitCode } = run.end ?? {};
  const ending = endingOf(run);
  return {
    ...{ program: program.name, scenario: scenario.name, ending, ...(ending.startsWith('exited') && { exitCode }) },
    ...{ allocations, frees, bytes, ms: Math.round(ms), stdout, stderr },
  };
}

function printsUsage({ end }: Run, { scenario }: Subject): boolean {
  if (end?.exitCode === undefined || end.faulted || end.calls > USAGE_CALLS) return false;
  const [pattern, isSuspect] = end.exitCode ? [USAGE, true] : [/^\s*usage\s*:/im, scenario.args.length === 0];
  return isSuspect && pattern.test(`${end.stdout}\n${end.stderr}`);
}

class ScenarioTorture {
  printedUsage = false;
  private readonly judge: Judge;
  private readonly title: string;
  private hasToldLoss = false;

  constructor(
    private readonly context: Context,
    private readonly subject: Subject,
  ) {
    const { program, scenario } = subject;
    this.judge = new Judge(subject, context);
    this.title = program.scenarios.length > 1 ? `${program.name} (${scenario.name})` : program.name;
  }

  /** Returns how much of the budget it used. */
  async run(budgetMs: number): Promise<number> {
    const { context } = this;
    const { tally, observer } = context;
    const session = context.openSession(this.subject);
    const campaign = new Campaign(
      session,
      { ...context.settings, budgetMs },
      {
        onPlainRun: (plain) => {
          this.notePlainRun(plain);
          tally.points.total += campaign.sites.reduce((sum, { count }) => sum + count, 0);
          tellProgress();
        },
        onRun: (run) => context.collector.add(this.judge.sightings(run)),
        onLoss: (reason, point) => this.noteLoss(reason, point),
      },
    );
    const tried = (): number => campaign.sites.reduce((sum, site) => sum + campaign.triedAt(site), 0);
    const tellProgress = (): void =>
      observer.onProgress?.({
        phase: campaign.sites.length > 0 ? 'failing' : 'running',
        tried: tally.points.tried + tried() + session.triedSoFar(),
        total: tally.points.total,
      });
    tellProgress();
    const timer = observer.onProgress && setInterval(tellProgress, PROGRESS_MS);
    // A cancelled sweep tells of none of its points.
    const countSweeps = (): void => void (tally.points.tried += session.triedSoFar());
    observer.signal?.addEventListener('abort', countSweeps);
    try {
      await campaign.run();
      return campaign.spentMs;
    } finally {
      clearInterval(timer);
      observer.signal?.removeEventListener('abort', countSweeps);
      for (const site of campaign.sites) context.count(site, campaign.triedAt(site), this.subject.scenario.name);
      await session.close();
    }
  }

  private notePlainRun(plain: JobResult): void {
    const { context, subject, title } = this;
    const { run, lost, denied } = plain;
    if (
      !run.end &&
      run.faults.length === 0 &&
      plain.sites.length === 0 &&
      context.tally.notices.every(({ code }) => code !== 'limit')
    )
      throw new UserError(`${title} could not be run: ${lost}. Check that it starts outside Ordeal.`);
    this.judge.notePlainRun(run);
    context.tally.plainRuns.push(plainRunOf(subject, plain));
    this.printedUsage = printsUsage(run, subject) || this.onlyComplained(plain);
    if (this.wasIdleWithoutArguments(run))
      context.tally.notice({ code: 'usage', message: `${title} made no call that can fail. ${GIVE_ARGUMENTS}` });
    if (denied && run.end?.exitCode !== 0 && run.stop?.reason !== 'run-length')
      context.tally.lose(
        `${title} failed after confinement denied it something. If it needs that, add it to "allow" in ${CONFIG_FILE}.`,
      );
    noteGaps(context, subject, run);
  }

  private lacksArguments(): boolean {
    const { program, scenario } = this.subject;
    return (
      scenario.args.length === 0 &&
      program.files.some((file) => TAKES_ARGUMENTS.test(this.context.sources.get(file)?.text ?? ''))
    );
  }

  /** Whatever its words: it printed something, did nothing else, and failed. */
  private onlyComplained({ run: { end }, sites }: JobResult): boolean {
    if (!end?.exitCode || end.faulted || end.allocations > 0 || end.calls > USAGE_CALLS) return false;
    const onlyPrints = sites.every(({ call }) => PRINTING_CALLS.includes(call.name));
    return onlyPrints && end.stdout + end.stderr !== '' && this.lacksArguments();
  }

  private wasIdleWithoutArguments({ end, faults }: Run): boolean {
    const isIdle = end?.calls === 0 && faults.length + this.subject.scenario.stdin.length === 0;
    return isIdle && !this.printedUsage && this.lacksArguments();
  }

  private noteLoss(reason: string, point?: Point): void {
    if (this.hasToldLoss) return;
    this.hasToldLoss = true;
    const frame = point && this.context.places.frames(point.site.stack)[0];
    const failing = point && `with ${callName(point, this.context)} failing${frame ? ` at ${placeName(frame)}` : ''}`;
    this.context.tally.lose(
      `${point ? `A run of ${this.title} ${failing}` : `The plain run of ${this.title}`} gave no verdict: ${reason}.`,
    );
  }
}

export async function torturePrograms(context: Context, programs: Program[]): Promise<void> {
  const { tally, config } = context;
  let { budgetMs } = context.settings;
  let scenariosLeft = programs.reduce((sum, { scenarios }) => sum + scenarios.length, 0);
  for (const program of programs) {
    let didWork = false;
    for (const scenario of program.scenarios) {
      const torture = new ScenarioTorture(context, context.subject(program, scenario));
      budgetMs -= await torture.run(budgetMs / scenariosLeft--);
      didWork ||= !torture.printedUsage;
    }
    if (!didWork)
      tally.lose(`${program.name} only printed how to use it, so little of it was tested. ${GIVE_ARGUMENTS}`, 'usage');
  }
  if (config.only !== undefined && programs.length > 0 && tally.points.total === 0)
    tally.lose(`No call that can fail was made beneath ${config.only}, which "only" in ${CONFIG_FILE} names.`);
}
