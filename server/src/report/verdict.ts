import type { Failure, Report, Verdict } from '../model';

export const EXIT_STATUS: Record<Verdict, number> = { clean: 0, findings: 1, error: 2, incomplete: 3 };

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
