// What the runs so far have found, and which of it a newer run makes void.
import type { Finding, Location, Report } from '../model';
import type { Check } from './protocol';
import type { Snapshot } from './snapshot';

export interface Result {
  check: Check;
  snapshot: Snapshot;
  onSave: boolean;
  /** Those that no newer run has made void. */
  findings: Finding[];
  /** Absent while it runs. */
  report?: Report;
  /** Where to show what has no location of its own, if there is any. */
  anchor?: Location;
}

export interface ShownFinding {
  finding: Finding;
  result: Result;
}

/** The programs, or the file whose functions were called. There are none if the build failed. */
function subjects({ report, snapshot }: Result): string[] {
  const called = report?.functions[0] ?? report?.skipped[0];
  if (called) return [`functions of ${snapshot.identity(called.location.file)}`];
  return (report?.programs ?? []).map(({ name }) => `${name} in ${snapshot.workspace}`);
}

function part({ scenario, function: name }: Check): string | undefined {
  return scenario ?? name;
}

export function sameCheck(a: Check, b: Check): boolean {
  return a.uri === b.uri && a.program === b.program && a.scenario === b.scenario && a.function === b.function;
}

/** Every function was skipped. That tests nothing, but there is nothing to mend either. */
export function isAllSkipped({ report }: Result): boolean {
  return report !== undefined && report.skipped.length > 0 && report.functions.length === 0;
}

export function failed(result: Result): boolean {
  return result.report?.verdict === 'error' && !isAllSkipped(result);
}

/** All that the older run was about has been built again. */
function covers(newest: Result, older: Result): boolean {
  if (sameCheck(newest.check, older.check)) return true;
  if (failed(older)) {
    const built = older.snapshot.workspace === newest.snapshot.workspace ? newest.report?.programs : undefined;
    return built?.some(({ files }) => files.includes(older.anchor?.file ?? '')) ?? false;
  }
  return subjects(older).length > 0 && subjects(older).every((subject) => subjects(newest).includes(subject));
}

/** Of a run of several programs, the findings that cannot be those of the programs that have been run again. */
function findingsOfOthers(newest: Result, { report, findings, snapshot }: Result): Finding[] {
  const again = subjects(newest);
  const others = report?.programs.filter(({ name }) => !again.includes(`${name} in ${snapshot.workspace}`)) ?? [];
  if (others.length === 0 || others.length === report?.programs.length) return findings;
  return findings.filter(({ stack }) => others.some(({ files }) => stack.every(({ file }) => files.includes(file))));
}

export class Results {
  /** The newest first. */
  all: Result[] = [];

  add(result: Result): void {
    this.all.unshift(result);
  }

  remove(unwanted: (result: Result) => boolean): void {
    this.all = this.all.filter((result) => !unwanted(result));
  }

  /** Drops what a run that has ended by itself no longer found. A failed build disproves nothing but older ones. */
  settle(newest: Result): void {
    const older = this.all.filter((result) => result !== newest && covers(newest, result));
    const tested = part(newest.check);
    const isVoid = (result: Result): boolean =>
      failed(result) || (!failed(newest) && (tested === undefined || part(result.check) === tested));
    this.remove((result) => older.includes(result) && isVoid(result));
    if (failed(newest)) return;
    if (tested === undefined) for (const result of this.all) result.findings = findingsOfOthers(newest, result);
    for (const result of older) {
      result.findings = result.findings.flatMap((finding) => {
        const scenarios = finding.scenarios.filter((name) => name !== tested);
        return scenarios.length > 0 ? [{ ...finding, scenarios }] : [];
      });
    }
  }

  /** Each bug once, as the newest run tells it. */
  findings(): ShownFinding[] {
    const seen = new Set<string>();
    return this.all.flatMap((result) =>
      result.findings.flatMap((finding) => {
        const line = result.snapshot.range(finding.location)?.start.line;
        const key = `${result.snapshot.identity(finding.location.file)}:${line} ${finding.kind}`;
        if (line === undefined || seen.has(key)) return [];
        seen.add(key);
        return [{ finding, result }];
      }),
    );
  }
}
