// Tells a mutant's findings from those of the program as written.
import type { Finding, Trigger } from '../model';
import { fails } from '../report/verdict';

/** Not the id, which a change to the line may change. Mutants keep every line where it is. */
function keyOf(finding: Finding, trigger?: Trigger): string {
  const { kind, location } = finding;
  const call = trigger?.stack[0];
  return JSON.stringify([fails(finding), kind, location.file, location.line, trigger?.call, call?.file, call?.line]);
}

function keysOf(finding: Finding): string[] {
  return finding.triggers.length > 0 ? finding.triggers.map((trigger) => keyOf(finding, trigger)) : [keyOf(finding)];
}

/** A known finding is new again if it now follows another failed call, or needs none. */
export function noveltyTest(findings: Finding[]): (finding: Finding) => boolean {
  const known = new Set(findings.flatMap(keysOf));
  return (finding) => !known.has(keyOf(finding)) && keysOf(finding).some((key) => !known.has(key));
}
