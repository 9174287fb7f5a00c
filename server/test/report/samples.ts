import type { Finding, Report } from '../../src/model';
import { errorReport, verdictOf } from '../../src/report/verdict';

export const frame = (line, name = 'main', file = 'grid.c') => ({ file, line, function: name });

export function finding(changes: Partial<Finding> = {}): Finding {
  const failed = [frame(4, 'grid_new'), frame(9)];
  return {
    id: '4f1c9a',
    kind: 'leak',
    severity: 'warning',
    message: '16 bytes are lost when calloc fails at grid.c:4',
    location: { file: 'grid.c', line: 3, column: 15, endLine: 3, endColumn: 25 },
    stack: [frame(3, 'grid_new'), frame(9)],
    triggers: [{ call: 'calloc', stack: failed }],
    related: [{ role: 'failed', message: 'calloc fails here', location: { file: 'grid.c', line: 4 }, stack: failed }],
    scenarios: ['default'],
    ...changes,
  };
}

export const plainRun = {
  program: 'grid',
  scenario: 'default',
  ending: 'exited with status 0',
  exitCode: 0,
  allocations: 6,
  frees: 5,
  bytes: 200,
  ms: 1,
  stdout: 'hello\n',
  stderr: '',
};

export function report(findings: Finding[] = [], changes: Partial<Report> = {}): Report {
  return {
    ...errorReport({ message: '', problems: [] }),
    error: undefined,
    verdict: verdictOf(findings, changes.incomplete ?? false),
    points: { total: 6, tried: 6 },
    timings: { buildMs: 48, runMs: 3, totalMs: 61 },
    findings,
    plainRuns: [plainRun],
    programs: [{ name: 'grid', files: ['grid.c'] }],
    ...changes,
  };
}

/** A report with `text` in every place where a user's text can stand. */
export function reportFullOf(text: string): Report {
  const location = { file: text, line: 1, column: 2 };
  const stack = [frame(1, text, text), frame(2, text, text)];
  const suggestion = { comment: text, file: text, line: 1 };
  const everywhere = finding({
    id: text,
    message: text,
    location,
    stack,
    triggers: [{ call: text, stack: stack.slice(1) }],
    related: [{ role: 'failed', message: text, location: { ...location, line: 2 }, stack }],
    scenarios: [text],
    output: text,
    suggestion,
  });
  const run = { ...plainRun, program: text, scenario: `${text}.`, ending: text, stdout: text, stderr: text };
  return report([everywhere], {
    plainRuns: [run, run],
    denied: [{ call: text, subject: text }],
    notices: [{ code: 'usage', message: text, location, suggestion }],
    skipped: [{ function: text, location, reason: text }],
  });
}
