import type { Failure, Finding, Report, Severity, Verdict } from '../model';

export const EXIT_STATUS: Record<Verdict, number> = { clean: 0, findings: 1, error: 2, incomplete: 3 };

export const SEVERITY_RANK: Record<Severity, number> = { information: 0, warning: 1, error: 2 };

/** Whether the finding alone keeps a run from being clean. */
export function fails(finding: Finding): boolean {
  return finding.severity !== 'information';
}

export function verdictOf(findings: Finding[], incomplete: boolean): Verdict {
  if (findings.some(fails)) return 'findings';
  return incomplete ? 'incomplete' : 'clean';
}

export function isIncomplete(report: Report): boolean {
  return report.verdict === 'incomplete' || report.incomplete === true;
}

/** The report of a run in which nothing could be tested. */
export function errorReport(error: Failure): Report {
  return {
    version: 1,
    verdict: 'error',
    points: { total: 0, tried: 0 },
    timings: { buildMs: 0, runMs: 0, totalMs: 0 },
    findings: [],
    plainRuns: [],
    denied: [],
    notices: [],
    functions: [],
    skipped: [],
    programs: [],
    error,
  };
}
