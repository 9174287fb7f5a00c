import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { mutate } from '../../src/mutate/mutate';
import { CLEAN, LEAKY, sandbox } from '../cli/sandbox';
import { requestFor } from '../gate/examples';
import { schemaErrors } from '../report/sarif-schema';

const PROGRAM = `#include <stdlib.h>
static int work(int count) {
    char *block = malloc(4);
    if (!block) return 1;
    block[3] = count < 9;
    if (count > 1) return free(block), 2;
    free(block);
    return 0;
}
int main(int argc, char **argv) { return work(argc); }
`;

const outcomes = ({ mutants }) =>
  mutants.map(
    ({ location, operator, status, killedBy }) => `${location.line} ${operator}: ${killedBy?.kind ?? status}`,
  );

test('each mutant is killed, reached or never reached, and the workspace stays as it was', async () => {
  const { ordeal, workspace } = sandbox({ 'a.c': PROGRAM });
  const before = fs.statSync(path.join(workspace, 'a.c')).mtimeMs;
  const { stdout, exitCode } = await ordeal(['mutate', '--format', 'json', '--min-score', '57.2']);
  const report = JSON.parse(stdout);
  expect(outcomes(report)).toEqual([
    '3 short-allocation: overrun',
    '4 drop-null-check: null-deref',
    '5 off-by-one: reached',
    '6 drop-free: unreached',
    '6 double-free: unreached',
    '7 drop-free: leak',
    '7 double-free: double-free',
  ]);
  expect([exitCode, report.verdict, report.score]).toEqual([1, 'failed', 57.1]);
  expect([fs.readdirSync(workspace), fs.statSync(path.join(workspace, 'a.c')).mtimeMs]).toEqual([['a.c'], before]);
  expect((await ordeal(['run'])).exitCode).toBe(0);
});

test('a scenario that reaches a mutant kills it, and the text says so', async () => {
  const settings = JSON.stringify({ scenarios: [{ name: 'bare' }, { name: 'more', args: ['x'] }] });
  const { ordeal } = sandbox({ 'a.c': PROGRAM, 'ordeal.json': settings });
  const { stdout, exitCode } = await ordeal(['mutate', '--min-score', '85']);
  expect(exitCode).toBe(0);
  expect(stdout).toContain(`a.c:6:27: dropping this free: leak at a.c:3:19, in "more"
    - if (count > 1) return free(block), 2;
    + if (count > 1) return (void)(block), 2;
`);
  expect(stdout).toContain('Survived, although reached (1):\na.c:5:16: Turning this < into <= goes unnoticed');
  expect(stdout).toMatch(/^ordeal: score 85.7%; killed 6 of 7 mutants; 1 survived although reached$/m);
});

test('SARIF holds the survivors', async () => {
  const log = JSON.parse((await sandbox({ 'a.c': PROGRAM }).ordeal(['mutate', '--format', 'sarif'])).stdout);
  expect(schemaErrors(log)).toEqual([]);
  expect(
    log.runs[0].results.map(({ ruleId, locations }) => [ruleId, locations[0].physicalLocation.region.startLine]),
  ).toEqual([
    ['mutant-reached', 5],
    ['mutant-unreached', 6],
    ['mutant-unreached', 6],
  ]);
});

test('a finding that the program already has kills only once it needs no failure', async () => {
  const request = requestFor({
    'a.c': LEAKY.replace('return 0;', 'return first < second && 0;'),
  });
  const report = await mutate(request);
  expect(outcomes(report)).toEqual(
    expect.arrayContaining(['8 drop-free: leak', '9 drop-free: leak', '10 off-by-one: reached']),
  );
  expect(report.notices[0].message).toContain('has 1 finding');
});

test('mutants that do not compile, or are not compiled, do not count', async () => {
  const report = await mutate(
    requestFor({
      'a.c': `#include <stdlib.h>
#define close(fd) do { } while (0)
void never(int n) { switch (n) { case 1 < 1: case 1: break; } }
int main(void) {
    switch (0) { case 2 < 2: case 1: break; }
#ifdef _WIN32
    free(0);
#else
    if (getenv("NOT_SET")) close(1);
#endif
    return 0;
}
`,
    }),
  );
  expect(outcomes(report)).toEqual([
    '3 off-by-one: invalid',
    '5 off-by-one: invalid',
    '7 drop-free: invalid',
    '7 double-free: invalid',
    '9 drop-null-check: reached',
    '9 drop-close: reached',
  ]);
  expect(report).toMatchObject({ verdict: 'passed', score: 0, counts: { invalid: 4, reached: 2 } });
});

test('sites in macros, on ignored lines and in error paths are found to be reached', async () => {
  const report = await mutate(
    requestFor({
      'a.c': `#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
#define DO(statement) do { statement; } while (0)
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int work(void) {
    int fd = open("/dev/null", O_RDONLY);
    char *block = malloc(0);
    if (block == NULL) return close(fd), 1;
    DO(
        free(block)
    );
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock); // ordeal: ignore underrun on purpose
    if (&fd == NULL) return 2;
    return pthread_mutex_lock(&lock) | close(fd);
}
int main(void) { return work(); }
`,
    }),
  );
  expect(outcomes(report)).toEqual([
    '10 drop-null-check: reached',
    '10 drop-close: fd-leak',
    '12 drop-free: leak',
    '12 double-free: double-free',
    '15 drop-unlock: hang',
    '16 drop-null-check: unreached',
    '17 drop-close: reached',
  ]);
});

test('only the named file is mutated, with its unsaved text', async () => {
  const { workspace } = requestFor({
    'main.c': '#include <stdlib.h>\nvoid drop(void *);\nint main(void) { free(malloc(2)); drop(malloc(1)); }\n',
    'drop.c': 'void drop(void *block) {}\n',
  });
  const unsaved = new Map([['drop.c', '#include <stdlib.h>\nvoid drop(void *block) { free(block); }\n']]);
  const report = await mutate({ workspace, paths: [path.join(workspace, 'drop.c')], unsaved });
  expect(outcomes(report)).toEqual(['2 drop-free: leak', '2 double-free: double-free']);
});

test('a file without a main is mutated through its functions', async () => {
  const source = `#include <stddef.h>
int sum(const unsigned char *bytes, size_t length) {
    int total = 0;
    for (size_t i = 0; i < length; i++) total += bytes[i];
    return total;
}
`;
  const { mutants } = await mutate(requestFor({ 'sum.c': source }));
  expect(mutants).toMatchObject([{ operator: 'off-by-one', killedBy: { kind: 'overrun', scenario: 'sum' } }]);
});

test('a cancelled run never passes', async () => {
  const cancel = new AbortController();
  const report = await mutate(requestFor({ 'a.c': PROGRAM }), {
    signal: cancel.signal,
    onMutant: () => cancel.abort(),
  });
  expect(report).toMatchObject({ verdict: 'incomplete', counts: { killed: 1, untested: 6 } });
});

test.each([
  [{ 'a.c': 'int main(' }, [], /a.c:1:\d+: error/],
  [{ 'a.c': 'int main(void) { return 0; }' }, [], /nowhere to plant a bug/],
  [{ 'a.c': CLEAN }, ['/bin/true'], /planted in sources/],
  [{ 'a.c': CLEAN }, ['--min-score', '101'], /from 0 to 100/],
])('bad input is named: %j %j', async (files, args, message) => {
  expect(await sandbox(files).ordeal(['mutate', ...args])).toMatchObject({
    exitCode: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});
