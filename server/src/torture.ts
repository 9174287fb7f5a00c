// The one function behind the command line and the language server: request, build, runs, findings, report.
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { build } from './build/build';
import { isC, isHeader, unique } from './build/files';
import type { Build } from './build/types';
import { now } from './clock';
import { loadConfig, type Config } from './config/config';
import { callTable } from './engine/calls';
import type { Failure, Finding, Observer, Replay, ReplayOptions, Report, TortureRequest, Trigger } from './model';
import { requireSupportedPlatform } from './platform';
import { accepts, applyBaseline, type Baseline } from './report/baseline';
import { errorReport, verdictOf } from './report/verdict';
import { skipSentence } from './report/words';
import { Context } from './torture/context';
import { torturePrograms } from './torture/programs';
import { UserError } from './user-error';

async function baselineOf(request: TortureRequest, config: Config): Promise<Baseline | undefined> {
  if (!config.baseline || request.ignoreBaseline) return undefined;
  const { readBaseline } = await import('./baseline-file');
  return readBaseline(path.resolve(request.workspace, config.baseline));
}

/** Makes every run. Being cancelled is no error. */
async function runAll(context: Context): Promise<void> {
  const { tally, request, observer } = context;
  for (const notice of context.build.notices) tally.notice(notice);
  if (request.unconfined)
    tally.notice({ code: 'unconfined', message: 'Runs were not confined, and could change anything that you can.' });
  try {
    await torturePrograms(context, context.build.programs);
    const { units } = context.build;
    if (units.length > 0) await (await import('./functions/units')).tortureUnits(context, units);
  } catch (error) {
    if (!observer.signal?.aborted) throw error;
    tally.lose('The run was cancelled.');
  }
}

/** Set if there was no program, and no function that could be called. */
function nothingTested({ build, tally, observer }: Context): Failure | undefined {
  if (build.programs.length > 0 || tally.functions.length > 0 || observer.signal?.aborted) return undefined;
  const cure = 'Write a program with a main that calls them, and torture that.';
  const message =
    tally.skipped.length > 0
      ? `Nothing was tested: every function was skipped, since no valid input can be made up for it. ${cure}`
      : 'There is nothing to torture: there is no main, and no function is defined. Name a C file that defines one.';
  return { message, problems: tally.skipped.map((skip) => ({ message: skipSentence(skip), location: skip.location })) };
}

async function reportOf(context: Context): Promise<Omit<Report, 'timings'>> {
  const { tally, request, sources } = context;
  const findings = await context.collector.findings();
  const programs = context.build.programs.map(({ name, files }) => ({ name, files }));
  const named = request.paths.map((file) => path.relative(request.workspace, file));
  for (const file of unique([...named, ...findings.map(({ location }) => location.file)]))
    if (isC(file) || isHeader(file))
      for (const notice of (await sources.get(file)?.annotations())?.notices ?? []) tally.notice(notice);
  const { points, incomplete, plainRuns, denied, notices, functions, skipped } = tally;
  const error = nothingTested(context);
  return {
    ...{ version: 1, verdict: verdictOf(findings, incomplete), points, findings, incomplete },
    ...{ plainRuns, denied, notices, functions, skipped, programs },
    ...(request.coverage && { coverage: tally.coverage }),
    ...(request.shard && { shard: request.shard }),
    ...(error && { verdict: 'error', error }),
  };
}

function cancelledReport(): Report {
  const notices = [{ code: 'lost' as const, message: 'The run was cancelled.' }];
  return { ...errorReport({ message: '', problems: [] }), verdict: 'incomplete', notices, error: undefined };
}

/** Builds and tortures what the request names. Whatever the user can mend comes back as a report, not as a throw. */
export async function torture(request: TortureRequest, observer: Observer = {}): Promise<Report> {
  const start = now();
  let built: Build | undefined;
  let builtAt: number | undefined;
  let report: Report;
  try {
    requireSupportedPlatform();
    observer.onProgress?.({ phase: 'building', tried: 0, total: 0 });
    const config = await loadConfig(request.workspace, request.unsaved);
    const baseline = await baselineOf(request, config);
    // The engine is loaded while the build waits for its tools. If that fails, its first use says so.
    const loading = setImmediate()
      .then(callTable)
      .catch(() => {});
    built = await build(request, config, observer.signal);
    await loading;
    builtAt = now();
    const onFinding = (finding: Finding): void => {
      if (!baseline || !accepts(baseline, finding)) observer.onFinding?.(finding);
    };
    const context = new Context(request, config, built, { ...observer, onFinding });
    await runAll(context);
    builtAt += context.tally.driversMs;
    report = { ...(await reportOf(context)), timings: { buildMs: 0, runMs: 0, totalMs: 0 } };
    if (baseline) report = applyBaseline(report, baseline);
  } catch (error) {
    if (!observer.signal?.aborted && !(error instanceof UserError)) throw error;
    report = observer.signal?.aborted ? cancelledReport() : errorReport((error as UserError).failure);
  } finally {
    await built?.release();
  }
  const end = now();
  const [buildMs, runMs] = [Math.round((builtAt ?? end) - start), Math.round(end - (builtAt ?? end))];
  return { ...report, timings: { buildMs, runMs, totalMs: buildMs + runMs } };
}

/** Finds the finding again and sets its run up. */
export async function prepareReplay(
  request: TortureRequest,
  id: string,
  { stopAtFailure, failingAt, signal }: ReplayOptions,
): Promise<Replay> {
  requireSupportedPlatform();
  const config = await loadConfig(request.workspace, request.unsaved);
  const built = await build(request, config, signal);
  try {
    const found = new AbortController();
    const first = failingAt?.slice(0, 1).map(({ file, line }) => ({ file, fromLine: line, toLine: line }));
    const isWanted = ({ stack }: Trigger): boolean =>
      failingAt?.every(({ file, line }, depth) => stack[depth]?.file === file && stack[depth].line === line) ?? true;
    const context = new Context({ ...request, first, shard: undefined }, config, built, {
      signal: AbortSignal.any([found.signal, ...(signal ? [signal] : [])]),
      onFinding: ({ id: other, triggers }) =>
        other === id && (triggers.length === 0 || triggers.some(isWanted)) && found.abort(),
    });
    await runAll(context);
    signal?.throwIfAborted();
    const finding = (await context.collector.findings()).find((candidate) => candidate.id === id);
    const origin = context.collector.originOf(id, isWanted);
    if (!finding || !origin)
      throw new UserError(
        `The finding ${id} did not come again: it may be fixed, or depend on timing. Torture the program anew to see.`,
      );
    const { stageReplay } = await import('./torture/replay');
    return await stageReplay(context, finding, origin, stopAtFailure);
  } catch (error) {
    await built.release();
    throw error;
  }
}
