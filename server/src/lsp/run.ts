// One check, from its request to its result on the screen.
import path from 'node:path';
import { rememberRequest } from '../cli/remembered';
import { CONFIG_FILE } from '../config/config';
import type { Finding, Location, Report, TortureRequest } from '../model';
import { renderText } from '../report/text';
import type { TextStyle } from '../report/text-style';
import { errorReport } from '../report/verdict';
import { torture } from '../torture';
import type { Context } from './context';
import { showProgress } from './progress';
import { type Check, type Outcome, ReportNotification } from './protocol';
import { OVERTAKEN } from './queue';
import { isAllSkipped, type Result } from './results';
import { Snapshot } from './snapshot';
import { progressText, summary } from './wording';

const SAVE_BUDGET_SECONDS = 1;

export interface RunOptions {
  signal: AbortSignal;
  /** Tests the disk, briefly. Otherwise the screen is tested. */
  onSave: boolean;
  first?: TortureRequest['first'];
}

export function requestFor(context: Context, check: Check, snapshot: Snapshot): TortureRequest {
  const { workspace, file } = context.documents.place(check.uri);
  return {
    workspace,
    paths: [file === CONFIG_FILE ? workspace : path.join(workspace, file)],
    unsaved: snapshot.unsaved,
    program: check.program,
    scenario: check.scenario,
    functions: check.function === undefined ? undefined : [check.function],
    unconfined: context.options.unconfined === true,
  };
}

function filesOf({ location, related, triggers }: Finding): string[] {
  return [location, ...related.map((step) => step.location), ...triggers.flatMap(({ stack }) => stack)].map(
    ({ file }) => file,
  );
}

async function anchorOf(snapshot: Snapshot, file: string): Promise<Location> {
  const functions = file.endsWith('.c') ? await snapshot.sources.get(file)?.functions() : undefined;
  return functions?.find(({ name }) => name === 'main')?.location ?? { file, line: 1 };
}

export function reportStyle({ sources }: Snapshot): TextStyle {
  return {
    colour: false,
    detail: 'normal',
    replayable: true,
    displayPath: (file) => file,
    sourceLine: ({ file, line }) => sources.get(file)?.lines[line - 1],
  };
}

export function cancelledOutcome(): Outcome {
  return { verdict: 'cancelled', summary: 'Cancelled', report: '', needsArguments: false, findings: [] };
}

export function outcomeOf(result: Result): Outcome {
  const { report, snapshot } = result;
  if (!report) return cancelledOutcome();
  return {
    verdict: report.verdict,
    summary: summary(report),
    report: renderText(report, reportStyle(snapshot)),
    needsArguments: report.notices.some(({ code }) => code === 'usage'),
    skipped: isAllSkipped(result),
    findings: report.findings.flatMap(({ id, severity, message, location }) => {
      const place = snapshot.locate(location);
      return place ? [{ id, severity, message, ...place }] : [];
    }),
  };
}

export function announce(context: Context, workspace: string, { verdict, summary, report }: Outcome): void {
  context.lastOutcome = { verdict, summary };
  if (context.options.extension && report) {
    context.inBackground(context.connection.sendNotification(ReportNotification, { workspace, text: report }));
  }
  context.events.emit('settled');
}

async function tortureInto(context: Context, result: Result, options: RunOptions): Promise<Report> {
  const { check, snapshot, onSave } = result;
  const name = check.function ?? check.program ?? context.documents.place(check.uri).file;
  const progress = showProgress(context, name, { quiet: onSave });
  const request: TortureRequest = {
    ...requestFor(context, check, snapshot),
    budgetSeconds: onSave ? SAVE_BUDGET_SECONDS : undefined,
    first: options.first,
    coverage: true,
  };
  try {
    const report = await torture(request, {
      signal: options.signal,
      onProgress: (now) => progress.update(progressText(now)),
      onFinding(finding) {
        if (options.signal.aborted) return;
        snapshot.keep(filesOf(finding));
        result.findings = [...result.findings.filter(({ id }) => id !== finding.id), finding];
        context.events.emit('results');
      },
    });
    const ids = report.findings.map(({ id }) => id);
    rememberRequest({ ...request, budgetSeconds: undefined }, ids);
    return report;
  } catch (error) {
    console.error(error);
    return errorReport({ message: `Ordeal itself failed, so nothing was tested: ${String(error)}`, problems: [] });
  } finally {
    progress.end();
  }
}

/**
 * Findings show as they are found, beside the older ones, which go when the run ends. The result has no report if the
 * run was cancelled. A report that only asks which program is meant is handed back and not shown.
 */
export async function runCheck(context: Context, check: Check, options: RunOptions): Promise<Result> {
  const { documents, results, mutations } = context;
  const { signal, onSave } = options;
  const { workspace, file } = documents.place(check.uri);
  const snapshot = new Snapshot(documents, workspace, onSave ? undefined : documents.unsaved(workspace));
  const result: Result = { check, snapshot, onSave, findings: [] };
  if (signal.aborted) return result;

  // The code or the scenarios may have changed, so that a planted bug would now be noticed.
  for (const [file, mutation] of mutations)
    if (onSave && mutation.hasEnded && mutation.snapshot.workspace === workspace) mutations.delete(file);
  results.add(result);
  const report = await tortureInto(context, result, options);
  // Most reports need none, and finding `main` takes a parse of the whole file.
  if (report.error || report.notices.length > 0) result.anchor = await anchorOf(snapshot, file);
  if (signal.aborted) {
    // What was found before the user's own cancellation is still true.
    if (signal.reason === OVERTAKEN || result.findings.length === 0) results.remove((other) => other === result);
    if (signal.reason === OVERTAKEN) context.events.emit('results');
    else announce(context, workspace, cancelledOutcome());
    return result;
  }

  result.report = report;
  result.findings = report.findings;
  if (report.error?.choices) {
    results.remove((other) => other === result);
    return result;
  }
  const located = [report.coverage ?? [], report.notices, report.error?.problems ?? []].flat();
  snapshot.keep([...report.findings.flatMap(filesOf), ...located.flatMap(({ location }) => location?.file ?? [])]);
  results.settle(result);
  announce(context, workspace, outcomeOf(result));
  return result;
}
