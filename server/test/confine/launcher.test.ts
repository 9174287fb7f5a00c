import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseSupervisorReport, probeKernel, runConfined } from '../../src/confine/launcher';
import { UserError } from '../../src/user-error';
import { isRunning, Site, tool, USERS, useTools } from './harness';

useTools('without', 'terminal');

const PATIENCE = { timeout: 60_000 };
const PROJECT = {
  'main.c': 'int answer(void);\nint main(void) { return answer(); }\n',
  'answer.c': 'int answer(void) { return 42; }\n',
  Makefile: 'app: main.o libanswer.a\n\t$(CC) -o $@ $^\nlibanswer.a: answer.o\n\tar rcs $@ $^\n',
  'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.10)\nproject(app C)\nadd_executable(app main.c answer.c)\n',
  'meson.build': "project('app', 'c')\nexecutable('app', 'main.c', 'answer.c')\n",
};

function siteWithProject(ids) {
  const site = new Site(ids);
  for (const [name, text] of Object.entries(PROJECT)) fs.writeFileSync(site.in(name), text);
  return site;
}

function onTerminal(site, command) {
  const terminal = site.spawn([tool('terminal'), ...command]);
  let screen = '';
  terminal.stdout.on('data', (bytes) => (screen += bytes));
  const type = async (keys, expected) => {
    screen = '';
    terminal.stdin.write(keys);
    await expect.poll(() => screen, PATIENCE).toMatch(expected);
  };
  return { type, ended: () => terminal };
}

describe('runConfined', () => {
  const run = (site, command, args, options) =>
    runConfined({ writable: [site.inside], network: false, unconfined: false }, command, args, {
      cwd: site.inside,
      ...options,
    });

  test('gives the status, the output in order, and the report', async () => {
    const site = new Site();
    const script = 'echo $WORD; echo 2 > /dev/stderr; echo 3; echo > new; { echo > ../b/new; } 2> /dev/null; exit 7';
    expect(await run(site, 'sh', ['-c', script], { env: { WORD: 'one' } })).toEqual({
      exitCode: 7,
      output: 'one\n2\n3\n',
      report: { denied: [{ call: 'openat', subject: site.out('new') }], touched: [site.in('new')], limits: [] },
    });
  });

  test('gives the status of a signal, and of a command that is missing or cannot be run', async () => {
    const site = new Site();
    expect((await run(site, 'sh', ['-c', 'kill -SEGV $$'])).exitCode).toBe(139);
    expect(await run(site, 'no-such-tool', [])).toMatchObject({
      exitCode: 127,
      output: 'ordeal: no-such-tool: No such file or directory\n',
    });
    expect((await run(site, './file', [])).exitCode).toBe(126);
  });

  test('names a writable path that does not exist', async () => {
    const site = new Site();
    const running = runConfined({ writable: [site.in('missing')], network: false, unconfined: false }, 'true', []);
    await expect(running).rejects.toThrow(UserError);
    await expect(running).rejects.toThrow(`Cannot allow writing to ${site.in('missing')}`);
  });

  test('has ended everything by the time that a cancellation is thrown', async () => {
    const site = new Site();
    const controller = new AbortController();
    const script = 'trap "" TERM; sleep 60 & echo $! > new; mv new pid; wait';
    const running = run(site, 'sh', ['-c', script], { signal: controller.signal });
    await expect.poll(() => fs.existsSync(site.in('pid')), PATIENCE).toBe(true);
    controller.abort(new Error('superseded'));
    await expect(running).rejects.toThrow('superseded');
    expect(isRunning(Number(fs.readFileSync(site.in('pid'), 'utf8')))).toBe(false);
  });
});

test('a report loses its repeats and its unfinished record', () => {
  const bytes = Buffer.from('denied\0kill\0-1\0touched\0\0/a\nb\0denied\0kill\0-1\0touched\0\0/cut');
  expect(parseSupervisorReport(bytes)).toEqual({
    denied: [{ call: 'kill', subject: '-1' }],
    touched: ['/a\nb'],
    limits: [],
  });
});

test('only the command gets the preloaded library', async () => {
  const { stdout, stderr } = await new Site().run(['printenv', 'LD_PRELOAD'], { preload: '/missing.so' });
  expect(stdout).toBe('/missing.so');
  expect(stderr.match(/cannot be preloaded/g)).toHaveLength(1);
});

test('the probe finds this kernel able to confine', async () => {
  expect(await probeKernel()).toEqual({ canConfine: true, landlockAbi: expect.any(Number), seccompNotification: true });
});

test.for([
  ['landlock', /Landlock is missing/],
  ['seccomp', /seccomp user notification is missing/],
])('without %s, nothing runs unless it is unconfined', async ([feature, reason]) => {
  const site = new Site();
  const prefix = [tool('without'), feature];
  const refused = await site.run(['echo', 'ran'], { prefix });
  expect(refused).toMatchObject({ exitCode: 125, stdout: '', stderr: `ordeal: ${refused.failure}` });
  expect(refused.failure).toMatch(reason);
  expect(refused.failure).toContain('--no-confine');
  expect((await site.run(['echo', 'ran'], { prefix, unconfined: true })).stdout).toBe('ran');
  const probe = JSON.parse((await site.spawn([...prefix, tool('launcher'), '--probe'])).stdout);
  expect(probe).toMatchObject({ canConfine: false, reason: expect.stringMatching(reason) });
});

test.for([
  ['make', 'make -j2 && ./app'],
  ['CMake', 'cmake -B out && cmake --build out && out/app'],
  ['Meson', 'meson setup out && ninja -C out && out/app'],
])('%s builds with nothing denied', async ([, script]) => {
  expect(await siteWithProject(USERS.at(-1).ids).run(['sh', '-c', script])).toMatchObject({ exitCode: 42, denied: [] });
});

describe.each(USERS)('on a terminal, as $user', ({ ids }) => {
  test('gdb sets breakpoints, and Ctrl+C interrupts its program', async () => {
    const site = new Site(ids);
    fs.writeFileSync(site.in('wait.c'), '#include <stdio.h>\nint main(void) { puts("waiting"); return getchar(); }\n');
    await site.run(['cc', '-g', 'wait.c']);
    const { type, ended } = onTerminal(site, [...site.words(), 'gdb', '-q', '-nx', './a.out']);
    await type('', /\(gdb\)/);
    await type('break main\n', /Breakpoint 1.*\(gdb\)/s);
    await type('run\n', /Breakpoint 1, .*main.*\(gdb\)/s);
    await type('continue\n', /waiting/);
    await type('\x03', /SIGINT.*\(gdb\)/s);
    await type('kill\ny\n', /killed.*\(gdb\)/s);
    await type('quit\n', /quit/);
    const { exitCode, stdout } = await ended();
    expect(exitCode).toBe(0);
    expect(stdout).not.toContain('Permission denied');
  });

  test('a signal to the shared foreground group reaches only the run', async () => {
    const site = new Site(ids);
    const confined = [...site.words(), 'sh', '-c', 'kill -TERM 0; sleep 60'];
    const { stdout } = await onTerminal(site, ['sh', '-c', '"$@"; echo "survived $?"', '-', ...confined]).ended();
    expect(stdout).toContain('survived 143');
  });
});
