import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { schemaErrors } from '../report/sarif-schema';
import { CLEAN, CLI, LEAKY, sandbox } from './sandbox';

const ECHO = `#include <stdio.h>
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) printf("<%s>", argv[i]);
    for (int c; (c = getchar()) != EOF;) putchar(c);
    return 0;
}
`;

test('a finding is shown on its line, with its cause', async () => {
  const { exitCode, stdout } = await sandbox({ 'a.c': LEAKY }).ordeal(['run', '--fail', 'alloc']);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(
    /^a.c:4:19: warning: .* \[leak\]\n {4}4 \| {5}char \*first = malloc\(16\);\n {6}\| {19}\^~{9}\n/,
  );
  expect(stdout).toMatch(/^a.c:6:20: note: malloc fails/m);
  expect(stdout).toMatch(/^ordeal: 1 warning; tried 2 of 2 points in .*2 allocations, 2 frees, 48 bytes$/m);
});

test('a clean run exits 0, and --quiet says nothing of it', async () => {
  const { ordeal } = sandbox({ 'a.c': CLEAN });
  expect(await ordeal(['run'])).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('ordeal: clean;') });
  expect(await ordeal(['run', '--quiet'])).toMatchObject({ exitCode: 0, stdout: '', stderr: '' });
});

test('a compile error is shown on its line', async () => {
  const { exitCode, stderr } = await sandbox({ 'a.c': 'int main(void) {\n  return nothing;\n}\n' }).ordeal(['run']);
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(/^a.c:2:10: error: .*nothing.*\n {4}2 \| {3}return nothing;$/m);
});

test('a source with a byte-order mark, CRLF and Latin-1 gives the same report', async () => {
  const saved = Buffer.from(`\xef\xbb\xbf${LEAKY.replace('\n', ' // caf\xe9\n').replaceAll('\n', '\r\n')}`, 'latin1');
  const reportOf = async (source) => (await sandbox({ 'a.c': source }).ordeal(['run', '--quiet'])).stdout;
  expect(await reportOf(saved)).toBe(await reportOf(LEAKY));
});

test('arguments and input reach the program, and --verbose shows its output as text', async () => {
  const { ordeal, json } = sandbox({ 'a.c': ECHO, 'in.txt': 'from a file' });
  const piped = await ordeal(['run', '--verbose', '--stdin', '-', '--', '--format', 'a b', '--'], { input: '\x1b[2J' });
  expect(piped.stdout).toContain('| <--format><a b><-->\\x1b[2J\n');
  expect((await json(['run', '--stdin', 'in.txt'])).plainRuns[0].stdout).toBe('from a file');
  expect((await json(['run'], { input: 'not asked for' })).plainRuns[0].stdout).toBe('');
});

test('the workspace of a file is the nearest folder with an ordeal.json, else the current one', async () => {
  const { json, ordeal, write, root, workspace } = sandbox({ 'lib/src/a.c': LEAKY });
  const fileOf = async (args, options?) => (await json(['run', ...args], options)).findings[0].location.file;
  expect(await fileOf(['lib/src/a.c'])).toBe('lib/src/a.c');
  expect(await fileOf(['lib/src'])).toBe('a.c');
  fs.mkdirSync(path.join(root, 'elsewhere'));
  expect(await fileOf([path.join(workspace, 'lib/src/a.c')], { cwd: path.join(root, 'elsewhere') })).toBe('a.c');
  write('lib/ordeal.json', '{}');
  expect(await fileOf(['lib/src/a.c'])).toBe('src/a.c');
  expect((await ordeal(['run', 'lib/src/a.c'])).stdout).toMatch(/^lib\/src\/a.c:4:19: /);
});

test('colour is for a terminal that wants it', async () => {
  const { inside } = sandbox({ 'a.c': LEAKY });
  const onTerminal = async (more) => {
    const unset = { CI: undefined, NO_COLOR: undefined, FORCE_COLOR: undefined };
    const env = { ...unset, TERM: 'xterm', SHELL: '/bin/sh', NODE: process.execPath, CLI, ...more };
    return (await inside('script', ['-qec', '"$NODE" "$CLI" run --quiet', '/dev/null'], { env })).stdout;
  };
  expect(await onTerminal({})).toContain('\x1b[1;35mwarning:');
  expect(await onTerminal({ NO_COLOR: '1' })).toMatch(/^a.c:4:19: warning: /);
});

test('Ctrl-C gives a report that is not clean', async () => {
  const slow = '#include <unistd.h>\nint main(void) { for (int i = 0; i < 25; i++) sleep(1); }\n';
  const running = sandbox({ 'a.c': slow }).ordeal(['run', '--format', 'json']);
  running.stderr.once('data', () => running.kill('SIGINT'));
  const { exitCode, stdout } = await running;
  expect([exitCode, JSON.parse(stdout).verdict]).toEqual([3, 'incomplete']);
});

test('SARIF is valid, starts from the repository, and keeps its fingerprints when lines move', async () => {
  const { ordeal, write } = sandbox({ 'lib/a.c': LEAKY, '.git/HEAD': '' });
  const sarif = async () => JSON.parse((await ordeal(['run', 'lib', '--format', 'sarif'])).stdout);
  const before = await sarif();
  expect(schemaErrors(before)).toEqual([]);
  write('lib/a.c', `\n\n${LEAKY}`);
  const [result] = (await sarif()).runs[0].results;
  expect(result.locations[0].physicalLocation).toMatchObject({
    artifactLocation: { uri: 'lib/a.c' },
    region: { startLine: 6 },
  });
  expect(result.partialFingerprints).toEqual(before.runs[0].results[0].partialFingerprints);
});

test('with a baseline only new findings fail', async () => {
  const { ordeal, json, write } = sandbox({ 'a.c': LEAKY });
  expect((await ordeal(['run', '--write-baseline', 'known.json'])).exitCode).toBe(0);
  write('a.c', `// A line more.\n${LEAKY}`);
  const same = await ordeal(['run', '--baseline', 'known.json']);
  expect(same).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('clean, 1 accepted by the baseline') });
  write('a.c', LEAKY.replace('free(second);', 'second[32] = 0; free(second);'));
  expect(await json(['run', '--baseline', 'known.json'])).toMatchObject({
    verdict: 'findings',
    findings: [{ kind: 'overrun' }],
    accepted: [{ kind: 'leak' }],
  });
});

test('a failed build leaves the baseline as it was', async () => {
  const { ordeal, workspace } = sandbox({ 'a.c': 'int main(', 'known.json': 'precious' });
  expect((await ordeal(['run', '--write-baseline', 'known.json'])).exitCode).toBe(2);
  expect(fs.readFileSync(path.join(workspace, 'known.json'), 'utf8')).toBe('precious');
});

test('the compiled code that a run with a finding keeps is used by the next', async () => {
  const { ordeal, root } = sandbox({ 'a.c': LEAKY });
  const folder = path.join(root, 'cache/ordeal/code');
  const runAndList = async () => {
    expect((await ordeal(['run'])).exitCode).toBe(1);
    return fs.readdirSync(folder).map((name) => fs.statSync(path.join(folder, name)).ino);
  };
  const first = await runAndList();
  expect(first).toHaveLength(1);
  expect(await runAndList()).toEqual(first);
});
