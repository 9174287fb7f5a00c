import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { mergeReports } from '../../src/report/merge';
import { findingIn, labelsOf, library, reasonsOf } from './harness';

const TWO_COPIES = `char *twice(const char *text) {
  char *a = strdup(text);
  char *b = a ? strdup(a) : NULL;
  if (b) free(a);
  return b;
}`;
const KEEPER = `static char *pending;
void submit(char *buf, size_t len) { if (len) pending = buf; }
void flush(void) { puts("flushing"); if (pending) *pending = 0; }`;

test('only the named function is tortured, but the others still provoke its late use', async () => {
  const { run } = library(`${KEEPER}\n${TWO_COPIES}`);
  const report = await run({ functions: ['submit'] });
  expect(report.functions).toMatchObject([{ function: 'submit', inputs: 200 }]);
  expect(report.findings).toMatchObject([{ kind: 'stash', severity: 'error' }]);
  expect((await run({ functions: ['sumbit'] })).error.message).toContain('"sumbit"');
});

test('with no function that can be called, nothing was tested', async () => {
  const { ordeal, write } = library('int each(int (*visit)(int)) { return visit(1); }');
  const { exitCode, stdout } = await ordeal(['run', '--format=json', 'lib.c']);
  expect(exitCode).toBe(2);
  expect(reasonsOf(JSON.parse(stdout))).toEqual({ each: 'visit is a function pointer' });
  write('lib.c', 'const int table[2] = { 1, 2 };\n');
  expect(await ordeal(['run', 'lib.c'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('no function') });
});

test('a precondition that does not compile is a notice on its line, and stops only its function', async () => {
  const { run } = library(`// ordeal: require len >= NO_SUCH_SIZE
int head(const char *buf, size_t len) { return buf[0] + (int)len; }
// ordeal: require len > 0 && buf[len - 1] == 'z'
int tail(const char *buf, size_t len) { int n = 0; while (buf[n] != 'z') n++; return n + (int)len; }
// ordeal: require buf[2] == 'a'
int third(const char *buf, size_t len) { return buf[2] + (int)len; }`);
  const report = await run();
  expect(report.notices).toMatchObject([
    { code: 'bad-comment', message: expect.stringContaining('NO_SUCH_SIZE'), location: { line: 2 } },
  ]);
  expect(Object.keys(reasonsOf(report))).toEqual(['head']);
  expect([report.functions.length, report.findings]).toEqual([2, []]);
});

test('shards share the points, the budget limits them, and coverage counts them', async () => {
  const { run } = library(TWO_COPIES);
  const whole = await run({ exhaustive: true, coverage: true });
  expect(whole.points).toEqual({ total: 400, tried: 400 });
  expect(whole.coverage).toMatchObject([3, 4].map((line) => ({ location: { line }, points: 200, tried: 200 })));
  const shards = [];
  for (const index of [1, 2])
    shards.push({ name: '', report: await run({ exhaustive: true, shard: { index, count: 2 } }) });
  const merged = mergeReports(shards);
  expect([merged.points, merged.notices, labelsOf(merged)]).toEqual([whole.points, [], ['leak twice']]);
  const hurried = await run({ budgetSeconds: 0 });
  expect([hurried.points.tried, labelsOf(hurried)]).toEqual([2, ['leak twice']]);
  expect(hurried.functions[0].inputs).toBeLessThan(100);
  expect((await run({ families: ['io'] })).verdict).toBe('clean');
});

test('a cancelled run is not clean', async () => {
  const { run } = library('int one(const char *text) { return *text; }');
  const stop = new AbortController();
  const report = await run({}, { signal: stop.signal, onProgress: ({ phase }) => phase === 'running' && stop.abort() });
  expect(report.verdict).toBe('incomplete');
});

test('replay makes the call again, and gdb goes from the stash to the late use', async () => {
  const { json, ordeal } = library(`${KEEPER}\n${TWO_COPIES}`);
  const report = await json(['run', 'lib.c']);
  const { id } = findingIn(report, 'submit');
  expect((await ordeal(['replay', id])).stdout).toMatch(/^flushing$/m);
  const debug = async (finding, commands = 'frame') =>
    (await ordeal(['replay', finding, '--debug'], { input: `${commands}\nkill\nquit\n` })).stdout;
  expect(await debug(id, 'frame\ncontinue\nframe')).toMatch(
    /#0 +submit .*lib\.c:3.*#0 [^\n]*flush \(\)\s+at \S*lib\.c:4/s,
  );
  expect(await debug(findingIn(report, 'twice').id)).toMatch(/#0 .*twice \(text=.* ""\)\s+at .*lib\.c:7/);
});

test('made-up calls change no file, not even one that the settings allow a program to', async () => {
  const { run, root, write, workspace } = library('', { '../data/precious': 'kept', 'own.txt': 'kept' });
  const precious = path.join(root, 'data/precious');
  write('ordeal.json', JSON.stringify({ allow: { paths: [path.dirname(precious)] } }));
  write('lib.c', `#include "all.h"\nint tidy(void) { return remove("${precious}") + remove("own.txt"); }\n`);
  const { functions, denied } = await run();
  expect([functions.length, denied.map(({ subject }) => subject)]).toEqual([1, expect.arrayContaining([precious])]);
  for (const file of [precious, path.join(workspace, 'own.txt')]) expect(fs.readFileSync(file, 'utf8')).toBe('kept');
});
