// A program with three known bugs, and the same program mended: Ordeal has to see the first and pass the second.
import path from 'node:path';
import { privateFolder } from '../build/cache';
import { writeIfDifferent } from '../build/files';
import type { Kind, Report } from '../model';
import { UserError } from '../user-error';

/** A line, and for a line with a bug, its kind and the line as it should be. */
const LINES: [string, Kind?, string?][] = [
  ['#include <stdlib.h>'],
  ['static int work(void) {'],
  ['    char *first = malloc(8);', 'leak'],
  ['    if (!first) return 1;'],
  ['    char *second = malloc(8);'],
  ['    if (!second) return 1;', undefined, '    if (!second) return free(first), 1;'],
  ['    char *third = malloc(8);'],
  ['    *third = 0;', 'null-deref', '    if (third) *third = 0;'],
  ['    char *fourth = malloc(8);'],
  ['    if (!fourth) second[8] = 0;', 'overrun', '    if (!fourth) second[7] = 0;'],
  ['    free(first), free(second), free(third), free(fourth);'],
  ['    return 0;'],
  ['}'],
  ['int main(void) { return work(); }'],
];

async function tortureText(name: string, lines: string[], unconfined: boolean): Promise<Report> {
  // A fixed folder, so that repeated tests share one build in the cache.
  const workspace = privateFolder(path.join('self-test', name));
  writeIfDifferent(path.join(workspace, `${name}.c`), Buffer.from(`${lines.join('\n')}\n`));
  const { torture } = await import('../torture');
  const report = await torture({ workspace, paths: [workspace], unconfined });
  if (report.error) throw new UserError([report.error.message, report.error.output ?? ''].join('\n').trim());
  return report;
}

/** Says what it saw, or throws a UserError. */
export async function selfTest(unconfined: boolean): Promise<string> {
  const wanted = LINES.flatMap(([, kind], index) => (kind ? [`${kind} on line ${index + 1}`] : [])).join(', ');
  const buggy = await tortureText(
    'buggy',
    LINES.map(([line]) => line),
    unconfined,
  );
  const mended = await tortureText(
    'mended',
    LINES.map(([line, , fixed]) => fixed ?? line),
    unconfined,
  );
  const found = buggy.findings.map(({ kind, location }) => `${kind} on line ${location.line}`).join(', ');
  const cure = 'Do not trust results with this toolchain. Set CC to another gcc or clang, and report this.';
  if (found !== wanted) throw new UserError(`Expected ${wanted}, but found ${found || 'nothing'}. ${cure}`);
  if (mended.verdict !== 'clean') throw new UserError(`A correct program got the verdict "${mended.verdict}". ${cure}`);
  return `found ${buggy.findings.length} planted bugs on their lines, and none in the mended program`;
}
