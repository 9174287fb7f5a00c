import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Site, snapshot, tool, USERS, useTools } from './harness';

useTools('act', 'without');

const PURE = ['read=file', 'write=/dev/null', 'map-private', 'map-file=file', 'raise', 'look-up-user'];
const IMPURE = [
  ...['fork', 'thread', 'exec', 'pipe', 'socketpair', 'memfd', 'map-shared', 'alarm', 'setpgid', 'probe-own-group'],
  ...['flock=file', 'lock=file', 'write=file', 'chmod=file', 'mkdir=new', 'listen=socket', 'unlink=file'],
  ...['write=../b/file', 'socket-inet6', 'probe-everyone'],
];
const IMPURE_OFFSET = 8;

const byAction = (actions, runs) => Object.fromEntries(actions.map((action, i) => [action, runs[i]]));
const each = (actions, run) => Object.fromEntries(actions.map((action) => [action, run]));

describe.each(USERS)('as $user', ({ ids }) => {
  describe.each([false, true])('unconfined: %s', (unconfined) => {
    test('pure calls pass, even where only they may', async () => {
      const { runs, denied, touched } = await new Site(ids).keep('pure', PURE, { unconfined });
      expect(byAction(PURE, runs)).toEqual(each(PURE, { outcome: 'ok', signal: 0, impure: 0, hasTimers: 0 }));
      expect([...denied, ...touched]).toEqual([]);
    });

    test('an impure call kills a pure run before it has any effect', async () => {
      const site = new Site(ids);
      const before = [snapshot(site.inside), snapshot(site.outside)];
      const { runs, denied, touched } = await site.keep('pure', IMPURE, { unconfined });
      expect(byAction(IMPURE, runs)).toMatchObject(each(IMPURE, { signal: 9, impure: 1 }));
      expect([...denied, ...touched]).toEqual([]);
      expect([snapshot(site.inside), snapshot(site.outside)]).toEqual(before);
    });

    test('otherwise it is noted and goes ahead', async () => {
      const site = new Site(ids);
      const { runs, touched } = await site.keep('free', IMPURE, { unconfined });
      expect(byAction(IMPURE, runs)).toMatchObject(each(IMPURE, { signal: 0, impure: 1 }));
      expect(IMPURE.filter((_, i) => runs[i].hasTimers)).toEqual(['alarm']);
      expect(touched).toEqual(['file', 'new', 'socket'].map(site.in));
      expect(fs.readdirSync(site.inside)).toEqual(['folder', 'new', 'socket']);
    });
  });

  test('a run may signal its own processes, but not the keeper', async () => {
    const actions = ['kill-child', 'kill-childs-group', 'probe-own-group', 'probe-parent', 'probe-parents-group'];
    const { runs } = await new Site(ids).keep('free', actions);
    expect(runs.map(({ outcome }) => outcome)).toEqual(['ok', 'ok', 'ok', 'EPERM', 'EPERM']);
  });
});

test("the command inherits the channel, but not the report's descriptor", async () => {
  const { runs } = await new Site().keep('pure', ['check-descriptor=240', 'check-descriptor=245']);
  expect(runs).toMatchObject([{ outcome: 'ok' }, { outcome: 'EBADF' }]);
});

test("a child's exit does not make the shell's next fork fail", async () => {
  const script = 'for i in $(seq 1000); do true | true | true || exit; done';
  expect(await new Site().run(['sh', '-c', script], { channel: true })).toMatchObject({ exitCode: 0, stderr: '' });
});

test('where calls cannot be watched, the lane is impure from the start', async () => {
  const site = new Site();
  const impure = async (prefix) =>
    (await site.run(['true'], { channel: true, unconfined: true, prefix })).channel.readUInt32LE(IMPURE_OFFSET);
  expect(await impure([])).toBe(0);
  expect(await impure([tool('without'), 'seccomp'])).toBe(1);
});
