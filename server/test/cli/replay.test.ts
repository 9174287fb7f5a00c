import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CLEAN, LEAKY, sandbox } from './sandbox';

const UNCHECKED = `#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    fprintf(stderr, "<%s><%c>\\033[2J\\n", argv[argc - 1], getchar());
    char *block = malloc(8);
    block[0] = 1;
    free(block);
    return 0;
}
`;
const AWKWARD = `it's "a" $b\n*`;

async function found(source, args = [], options = {}) {
  const box = sandbox({ 'a.c': source });
  const { findings } = await box.json(['run', '--fail', 'alloc', ...args], options);
  return { ...box, id: findings[0].id };
}

test('the id alone repeats the run from any folder, with its arguments and input', async () => {
  const { ordeal, id, root } = await found(UNCHECKED, ['--stdin', '-', '--', AWKWARD], { input: 'k' });
  const { exitCode, stdout, stderr } = await ordeal(['replay', id], { cwd: root });
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/^my projé\/a.c:6:\d+: error: .*\[null-deref\]/);
  expect(stderr).toContain(`<${AWKWARD}><k>\\x1b[2J\n`);
});

test('the call fails again', async () => {
  const { ordeal, id } = await found(LEAKY);
  const { stdout, stderr } = await ordeal(['replay', id]);
  expect(stdout).toMatch(/^no second$/m);
  expect(stderr).toContain('the program ended with status 2');
});

test('gdb stops at the failing call, and goes on to the fault', async () => {
  const { ordeal, id } = await found(UNCHECKED, ['--stdin', '-', '--', AWKWARD], { input: 'k' });
  const input = 'frame\ncontinue\nprint block\nkill\nquit\n';
  const { stdout, stderr } = await ordeal(['replay', id, '--debug'], { input, stripFinalNewline: false });
  expect(stdout).toMatch(
    /main \(.*\) at .*a\.c:5\n5\s+char \*block = malloc\(8\);.*SIGSEGV.*\n6\s+block\[0\] = 1;.*= 0x0/s,
  );
  expect(stderr).toContain(`<${AWKWARD}><k>\\x1b[2J\n`);
  expect(stdout).not.toContain('<k>');
});

test('a replay and its debugger are confined', async () => {
  const source = LEAKY.replace('{ return work(); }', '{ remove(getenv("VICTIM")); return work(); }');
  const { ordeal, json, root } = sandbox({ 'a.c': source, '../victim': 'precious' });
  const env = { VICTIM: path.join(root, 'victim') };
  const [{ id }] = (await json(['run', '--fail', 'alloc'], { env })).findings;
  expect((await ordeal(['replay', id], { env })).stdout).toMatch(/^no second$/m);
  const input = 'continue\nshell rm "$VICTIM"\nquit\n';
  expect((await ordeal(['replay', id, '--debug'], { env, input })).stderr).toMatch(/no second$/m);
  expect(fs.readFileSync(env.VICTIM, 'utf8')).toBe('precious');
});

test('a hang is stopped', async () => {
  const spinner = '#include <stdlib.h>\nint main(void) {\n  void *p = malloc(1);\n  while (!p) {}\n  free(p);\n}\n';
  const { ordeal, id } = await found(spinner, ['--timeout', '0.5']);
  expect((await ordeal(['replay', id])).stderr).toContain('the program was stopped after');
});

test('a finding that was fixed is said to be gone', async () => {
  const { ordeal, id, write } = await found(LEAKY);
  write('a.c', CLEAN);
  expect(await ordeal(['replay', id])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/^ordeal: error: .*$/),
  });
});

test('of two copies of a project, the current one is replayed', async () => {
  const { ordeal, json, id, write } = await found(LEAKY);
  write('../copy/a.c', LEAKY.replace('no second', 'the copy'));
  expect((await json(['run', '../copy'])).findings[0].id).toBe(id);
  expect((await ordeal(['replay', id])).stdout).toMatch(/^no second$/m);
});
