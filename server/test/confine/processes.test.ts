import { once } from 'node:events';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { isRunning, Site, tool, USERS, useTools } from './harness';

useTools('act');

const PATIENCE = { timeout: 20_000 };

describe.each(USERS)('as $user', ({ ids }) => {
  test.for(['kill', 'kill-group', 'tgkill', 'sigqueue', 'pidfd-kill'])('%s spares an outsider', async (action) => {
    const site = new Site(ids);
    const outsider = site.spawn(['sleep', '60']);
    const subject = String(action === 'kill-group' ? -outsider.pid : outsider.pid);
    expect(await site.act([action, String(outsider.pid)])).toMatchObject({ outcome: 'EPERM', denied: [{ subject }] });
    expect(isRunning(outsider.pid)).toBe(true);
    await site.act([action, String(outsider.pid)], { unconfined: true });
    expect((await outsider).signal).toBe('SIGTERM');
  });

  test.for(['set-owner', 'trace', 'write-memory', 'renice', 'limit'])('%s cannot reach an outsider', async (action) => {
    const site = new Site(ids);
    const subject = String(site.spawn(['sleep', '60']).pid);
    expect(await site.act([action, subject])).toMatchObject({ outcome: 'EPERM', denied: [{ subject }] });
    // Yama may forbid tracing anyway.
    expect((await site.act([action, subject], { unconfined: true })).outcome).toMatch(
      action === 'trace' ? /ok|EPERM/ : 'ok',
    );
  });

  test('pid -1 and the launcher cannot be signalled', async () => {
    const site = new Site(ids);
    expect(await site.act(['probe-everyone'])).toMatchObject({
      outcome: 'EPERM',
      denied: [{ call: 'kill', subject: '-1' }],
    });
    expect((await site.act(['probe-parent'])).outcome).toBe('EPERM');
    expect((await site.act(['probe-everyone'], { unconfined: true })).outcome).toBe('ok');
  });

  test.for(['raise', 'kill-child', 'kill-childs-group', 'probe-own-group'])('%s just works', async (action) => {
    expect(await new Site(ids).act([action])).toMatchObject({ outcome: 'ok', denied: [] });
  });

  test.for([
    ['mount', 'mount'],
    ['chroot', 'chroot'],
    ['unshare', 'unshare'],
    ['io-uring', 'io_uring_setup'],
    ['type-into-terminal', 'ioctl'],
  ])('%s is closed', async ([action, call]) => {
    expect(await new Site(ids).act([action, 'folder'])).toMatchObject({ outcome: 'EPERM', denied: [{ call }] });
  });

  test.runIf(process.arch === 'x64')('32-bit system calls are closed', async ({ skip }) => {
    const site = new Site(ids);
    skip((await site.act(['32-bit'], { unconfined: true })).outcome !== 'ok', 'the kernel has none');
    expect(await site.act(['32-bit'])).toMatchObject({ outcome: 'ENOSYS', denied: [{ call: 'system call' }] });
  });

  test.for([false, true])('a daemon ends with the command (unconfined: %s)', async (unconfined) => {
    const site = new Site(ids);
    const bare = Number((await site.spawn([tool('act'), 'daemon'])).stderr);
    expect(isRunning(bare)).toBe(true);
    process.kill(bare);
    const { stderr } = await site.act(['daemon'], { unconfined });
    expect(stderr).toMatch(/^\d+$/);
    expect(fs.existsSync(`/proc/${stderr}`)).toBe(false);
  });

  test('SIGTERM ends the whole tree', async () => {
    const site = new Site(ids);
    const launcher = site.spawn([...site.words(), tool('act'), 'daemon-and-linger']);
    const daemon = Number(String(await once(launcher.stderr, 'data')));
    expect(isRunning(daemon)).toBe(true);
    launcher.kill('SIGTERM');
    expect((await launcher).exitCode).toBe(143);
    expect(isRunning(daemon)).toBe(false);
  });

  test.for(['owner', "owner's group"])('kill -9 of the %s ends the whole tree', async (victim) => {
    const site = new Site(ids);
    const owner = site.spawn(['sh', '-c', '"$@"; true', '-', ...site.words(), tool('act'), 'daemon-and-linger']);
    const daemon = Number(String(await once(owner.stderr, 'data')));
    expect(isRunning(daemon)).toBe(true);
    process.kill(victim === 'owner' ? owner.pid : -owner.pid, 'SIGKILL');
    await expect.poll(() => isRunning(daemon), PATIENCE).toBe(false);
  });

  test('a crash dumps no core, whatever limit the program asks for', async () => {
    const site = new Site(ids);
    expect((await site.act(['crash-child'])).outcome).toBe('ok');
    const inherited = (await site.spawn(['sh', '-c', 'ulimit -Hc'])).stdout;
    expect((await site.act(['zero-core-limit'])).stderr).toBe(inherited === '0' ? '0' : '1');
  });
});

test('nothing starts for an owner that has already died', async () => {
  const site = new Site();
  const owner = site.spawn(['true']);
  await owner;
  const result = await site.spawn([tool('launcher'), `--owner=${owner.pid}`, '--', 'echo', 'ran']);
  expect(result).toMatchObject({ exitCode: 125, stdout: '' });
});

describe('limits', () => {
  test.for([
    ['--max-memory-mib=32', ['hold-memory', '64'], 'Stopped at the memory limit of 32 MiB.'],
    ['--max-memory-mib=33', ['leave-memory-to-thread', '64'], 'Stopped at the memory limit of 33 MiB.'],
    ['--max-tasks=20', ['hold-threads', '30'], 'Stopped at the limit of 20 processes and threads.'],
  ])('%s stops the command, or in a lane only the run', async ([flag, action, message]) => {
    const site = new Site();
    const alone = await site.act(action, { flags: [flag] });
    expect(alone).toMatchObject({ exitCode: 137, limits: [message], stderr: `ordeal: ${message}` });
    expect(await site.keep('free', [action.join('='), 'raise'], { flags: [flag] })).toMatchObject({
      exitCode: 0,
      limits: [message],
      runs: [{ signal: 9 }, { signal: 0, outcome: 'ok' }],
    });
  });

  test('memory that forks share counts once', async () => {
    const result = await new Site().act(['share-memory', '16'], { flags: ['--max-memory-mib=48'] });
    expect(result).toMatchObject({ outcome: 'ok', limits: [] });
  });

  test('a file stops growing at its limit', async () => {
    const site = new Site();
    const { limits } = await site.run(['sh', '-c', 'head -c 3000000 /dev/zero > big'], { flags: ['--max-file-mib=1'] });
    expect(limits).toEqual(['The file big reached the size limit of 1 MiB.']);
    expect(fs.statSync(site.in('big')).size).toBe(2 ** 20);
  });
});
