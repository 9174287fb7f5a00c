// A baseline lists the findings that a project has accepted for now, so that only new ones fail.
import type { Finding, Report, Severity } from '../model';
import { compareText } from './order';
import { fails, isIncomplete, SEVERITY_RANK, verdictOf } from './verdict';
import { counted } from './words';

/** Only `id` and `severity` are compared. The rest is for readers, and has no line number that edits would move. */
export interface Baseline {
  version: 1;
  findings: { id: string; severity: Severity; kind?: string; file?: string; function?: string }[];
}

export function everyFinding(report: Report): Finding[] {
  return [...report.findings, ...(report.accepted ?? [])];
}

/** Whether a finding that the report lacks is really gone. */
export function isWhole(report: Report): boolean {
  return report.verdict !== 'error' && !isIncomplete(report) && (report.shard?.count ?? 1) === 1;
}

export function makeBaseline(report: Report): Baseline {
  const findings = everyFinding(report)
    .filter(fails)
    .map(({ id, severity, kind, location, stack }) => ({
      id,
      severity,
      kind,
      file: location.file,
      function: stack.find(({ file, line }) => file === location.file && line === location.line)?.function,
    }))
    .sort((a, b) => compareText(a.file, b.file) || compareText(a.id, b.id));
  return { version: 1, findings };
}

/** A finding that has become more severe is new. */
export function accepts(baseline: Baseline, finding: Finding): boolean {
  return baseline.findings.some(
    ({ id, severity }) => id === finding.id && SEVERITY_RANK[finding.severity] <= SEVERITY_RANK[severity],
  );
}

/** Moves the listed findings to `accepted`. */
export function applyBaseline(report: Report, baseline: Baseline): Report {
  if (report.verdict === 'error') return report;
  const isAccepted = (finding: Finding): boolean => accepts(baseline, finding);
  const all = everyFinding(report);
  const findings = all.filter((finding) => !isAccepted(finding));
  const met = new Set(all.map(({ id }) => id));
  const gone = isWhole(report) ? baseline.findings.filter(({ id }) => !met.has(id)).length : 0;
  const message = `This run did not meet ${counted(gone, 'finding')} of the baseline. --write-baseline drops what is fixed.`;
  return {
    ...report,
    verdict: verdictOf(findings, isIncomplete(report)),
    findings,
    accepted: all.filter(isAccepted),
    notices: gone > 0 ? [...report.notices, { code: 'baseline', message }] : report.notices,
  };
}
