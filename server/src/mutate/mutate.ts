// Plants one bug at a time in the private copy, and sees whether a torture notices it.
import fs from 'node:fs';
import path from 'node:path';
import { isC, isWithin, statOf, unique, unlessUnreadable } from '../build/files';
import { now } from '../clock';
import { type Config, globMatcher, loadConfig } from '../config/config';
import type { Finding, Notice, Report } from '../model';
import { fails, isIncomplete } from '../report/verdict';
import { counted } from '../report/words';
import { type SourceFile, Sources } from '../source/sources';
import { UserError } from '../user-error';
import { noveltyTest } from './known';
import type { Mutant, MutationObserver, MutationReport, MutationRequest } from './model';
import { findInvalid, findUnreached } from './reach';
import { scored } from './score';
import { findSites, type Site } from './sites';
import { tortureUntil, type Trial, Trials } from './trials';

type Outcome = Pick<Mutant, 'status' | 'killedBy' | 'remark'>;

function programFiles(request: MutationRequest, { programs, functions }: Report): SourceFile[] {
  const sources = new Sources(request.workspace, request.unsaved);
  const files = [...programs.flatMap((program) => program.files), ...functions.map(({ location }) => location.file)];
  return unique(files)
    .filter((file) => isWithin('', file) && (isC(file) || file.endsWith('.h')))
    .sort()
    .flatMap((file) => sources.get(file) ?? []);
}

async function sitesFor(request: MutationRequest, config: Config, files: SourceFile[]): Promise<Site[]> {
  const isExcluded = globMatcher(config.exclude);
  const realPath = (file: string): string => unlessUnreadable(() => fs.realpathSync.native(file)) ?? file;
  const isNamed = (file: string): boolean =>
    request.paths.some((given) => isWithin(realPath(given), realPath(path.join(request.workspace, file))));
  const sites = await findSites(
    files.filter(({ file }) => isNamed(file) && !isExcluded(file)),
    files,
  );
  const { functions } = request;
  return Array.isArray(functions) ? sites.filter(({ mutant }) => functions.includes(mutant.function)) : sites;
}

async function test(site: Site, trials: Trials, isNew: (finding: Finding) => boolean): Promise<Outcome> {
  const kills = (finding: Finding): boolean => fails(finding) && isNew(finding);
  const trial = await trials.run([site], [site.functionLines], kills);
  const killer = trial.findings.find(kills);
  if (killer) {
    const { kind, scenarios, message, location } = killer;
    return { status: 'killed', killedBy: { kind, scenario: scenarios[0] ?? '', message, location } };
  }
  trials.signal?.throwIfAborted();
  if (!trials.hasRun(trial)) return { status: (await trials.compiles([site])) ? 'untested' : 'invalid' };
  if (isIncomplete(trial.report)) return { status: 'untested' };
  return { status: 'reached', remark: trial.report.findings.find(isNew)?.kind };
}

function noticesOf({ report }: Trial): Notice[] {
  const { findings, points, notices } = report;
  const failing = findings.filter(fails).length;
  const notes = [
    failing > 0 && `The program as written has ${counted(failing, 'finding')}. Only new ones kill a mutant.`,
    isIncomplete(report) && 'The run of the program as written is incomplete. ordeal run tells why.',
    points.tried < points.total && 'The budget does not cover every point, so mutants meet only the essential ones.',
  ];
  return [...notices, ...notes.flatMap((message): Notice[] => (message ? [{ code: 'limit', message }] : []))];
}

class Mutation {
  readonly outcomes = new Map<Site, Outcome>();
  sites: Site[] = [];
  notices: Notice[] = [];
  isWhole = false;

  constructor(
    private readonly request: MutationRequest,
    private readonly observer: MutationObserver,
  ) {}

  async run(): Promise<void> {
    const { request, observer } = this;
    const [first = ''] = request.paths;
    if (statOf(first)?.isFile() && !isC(first) && !first.endsWith('.h'))
      throw new UserError(
        `Bugs are planted in sources, and ${path.basename(first)} is none. Name C files or a folder.`,
      );
    observer.onProgress?.({ phase: 'preparing', done: 0, total: 0 });
    const original = await tortureUntil(request, observer.signal, () => false);
    observer.signal?.throwIfAborted();
    const { error, points } = original.report;
    if (error) throw new UserError(error.message, error);
    this.notices = noticesOf(original);

    const config = await loadConfig(request.workspace, request.unsaved);
    const files = programFiles(request, original.report);
    this.sites = await sitesFor(request, config, files);
    const trials = new Trials(
      {
        ...request,
        // An edit in the meantime must not pass for a mutant's doing.
        unsaved: new Map([...(request.unsaved ?? []), ...files.map(({ file, bytes }) => [file, bytes] as const)]),
        // Nor must a bug at a point that the budget left out.
        ...(points.tried < points.total && { budgetSeconds: 0 }),
      },
      config,
      original.report.programs.length,
      observer.signal,
    );
    await this.testAll(trials, noveltyTest(original.findings));
    if ([...this.outcomes.values()].every(({ status }) => status === 'invalid'))
      throw new UserError(
        'There is nowhere to plant a bug: the compiled code has no allocation, free, NULL check, <, close or unlock. Name other files.',
      );
    this.isWhole = !isIncomplete(original.report);
  }

  private async testAll(trials: Trials, isNew: (finding: Finding) => boolean): Promise<void> {
    const { sites, outcomes, observer } = this;
    const unreached = new Set(await findUnreached(sites, trials));
    const invalid = new Set(await findInvalid(sites, unreached, trials));
    for (const site of sites) {
      observer.onProgress?.({ phase: 'planting', done: outcomes.size, total: sites.length });
      const status = invalid.has(site) ? 'invalid' : unreached.has(site) ? 'unreached' : undefined;
      const outcome: Outcome = status ? { status } : await test(site, trials, isNew);
      outcomes.set(site, outcome);
      observer.onMutant?.({ ...site.mutant, ...outcome });
    }
  }
}

/** Whatever the user can mend comes back as a report, not as a throw. */
export async function mutate(request: MutationRequest, observer: MutationObserver = {}): Promise<MutationReport> {
  const start = now();
  const mutation = new Mutation({ ...request, ignoreBaseline: true }, observer);
  let failure: Pick<MutationReport, 'verdict' | 'error'> | undefined;
  try {
    await mutation.run();
  } catch (error) {
    if (error instanceof UserError) failure = { verdict: 'error', error: error.failure };
    else if (!observer.signal?.aborted) throw error;
  }
  const { sites, outcomes, notices, isWhole } = mutation;
  const mutants = sites.map((site): Mutant => ({ ...site.mutant, status: 'untested', ...outcomes.get(site) }));
  const timings = { totalMs: Math.round(now() - start) };
  return { version: 1, ...scored(mutants, request.minScore, isWhole), mutants, notices, timings, ...failure };
}
