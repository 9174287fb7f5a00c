import { expect, test } from 'vitest';
import { torture } from '../../src/torture';
import { filesOfExample, requestFor } from './examples';

const tortureExample = (name) => torture({ ...requestFor(filesOfExample(name)), exhaustive: true });
const at = ({ file, line }) => `${file}:${line}`;

test('commands has exactly its six bugs', async () => {
  const report = await tortureExample('commands');
  const told = report.findings.map(({ location, severity, kind, scenarios, triggers }) => [
    `${at(location)} ${severity} ${kind}`,
    scenarios.join(),
    triggers.map(({ call, stack }) => `${call} ${at(stack[0])}`).join(),
  ]);
  expect(told).toEqual([
    ['faults.c:10 warning leak', 'leak', ''],
    ['faults.c:23 error double-free', 'double-free', ''],
    ['faults.c:28 error null-deref', 'segfault', ''],
    ['faults.c:33 error abort', 'abort', ''],
    ['faults.c:39 information unfreed', 'exit', ''],
    ['grow.c:11 warning leak', 'grow', 'realloc grow.c:11'],
    ['matrix.c:12 warning leak', 'matrix', 'calloc matrix.c:12'],
  ]);
  expect(report.verdict).toBe('findings');
  expect(report.incomplete).toBeFalsy();
  expect(report.points.tried).toBe(report.points.total);
});

test.each([
  ['line-reader', { lines: 0, 'odd files': 0, 'missing file': 1 }, 'lines.txt: the longest line\n'],
  [
    'largest-square',
    { scattered: 0, open: 0, blocked: 0, 'one cell': 0, ragged: 1, 'empty file': 1 },
    '..oxxx....\n...xxxo...\n.o.xxx',
  ],
])('%s is clean at every point', async (name, exitCodes, output) => {
  const { verdict, findings, notices, denied, points, plainRuns } = await tortureExample(name);
  expect({ verdict, findings, notices, denied }).toEqual({ verdict: 'clean', findings: [], notices: [], denied: [] });
  expect(Object.fromEntries(plainRuns.map((run) => [run.scenario, run.exitCode]))).toEqual(exitCodes);
  expect(plainRuns[0].stdout).toContain(output);
  expect(points.tried).toBe(points.total);
  expect(points.total).toBeGreaterThan(30);
});
