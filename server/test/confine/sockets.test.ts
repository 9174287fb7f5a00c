import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Site, tool, USERS, useTools } from './harness';

useTools('act');

const serve = (site, action, address) => once(site.spawn([tool('act'), action, address]).stdout, 'data');

describe.each(USERS)('as $user', ({ ids }) => {
  test('the network is closed unless it is allowed', async () => {
    const site = new Site(ids);
    const server = net.createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const action = ['connect-loopback', String(server.address().port)];
    expect(await site.act(action)).toMatchObject({
      outcome: 'EACCES',
      denied: [{ call: 'socket', subject: 'AF_INET' }],
    });
    expect((await site.act(['socket-inet6'])).denied).toEqual([{ call: 'socket', subject: 'AF_INET6' }]);
    expect(await site.act(action, { network: true })).toMatchObject({ outcome: 'ok', denied: [] });
    expect((await site.act(action, { unconfined: true })).outcome).toBe('ok');
  });

  describe.each(['named', 'abstract'])("an outsider's %s socket", (kind) => {
    test.for(['connect', 'sendto', 'sendmsg', 'sendmmsg'])('is closed to %s', async (call) => {
      const site = new Site(ids);
      const subject = (kind === 'abstract' ? '@' : '') + site.out('socket');
      await serve(site, call === 'connect' ? 'serve-stream' : 'serve-datagrams', subject);
      const confined = await site.act([call, subject], { network: true });
      expect(confined).toMatchObject({ outcome: 'EACCES', denied: [{ call, subject }] });
      expect((await site.act([call, subject], { unconfined: true })).outcome).toBe('ok');
    });
  });

  test('a socket can be allowed by its path', async () => {
    const site = new Site(ids);
    await serve(site, 'serve-stream', site.out('socket'));
    expect((await site.act(['connect', site.out('socket')], { writable: [site.out('socket')] })).outcome).toBe('ok');
  });

  test.for([['socketpair'], ['listen-and-connect', 'socket'], ['look-up-user']])('%s just works', async (action) => {
    expect(await new Site(ids).act(action)).toMatchObject({ outcome: 'ok', denied: [] });
  });

  test.for(['memory', 'semaphores', 'messages', 'queue'])('IPC %s are private and do not last', async (kind) => {
    const site = new Site(ids);
    const key = String(randomInt(2 ** 20, 2 ** 31));
    const outcomeOf = async (verb, options) => (await site.act([`${verb}-${kind}`, key], options)).outcome;
    const unconfined = { unconfined: true };

    expect(await outcomeOf('make')).toBe('ok');
    expect(await outcomeOf('remove', unconfined)).not.toBe('ok');
    const { runs } = await site.keep('free', [`make-${kind}=${key}`, `make-${kind}=${key}`]);
    expect(runs).toMatchObject([{ outcome: 'ok' }, { outcome: 'ok' }]);

    expect(await outcomeOf('make', unconfined)).toBe('ok');
    const whileTaken = [await outcomeOf('make'), await outcomeOf('remove')];
    expect(await outcomeOf('remove', unconfined)).toBe('ok');
    expect(whileTaken).toEqual(['ok', kind === 'queue' ? 'ENOENT' : 'EINVAL']);
  });

  test("shared memory is removed at the end, and an outsider's is closed even by its id", async () => {
    const site = new Site(ids);
    const key = String(randomInt(2 ** 20, 2 ** 31));
    const own = (await site.act(['make-memory', key])).stderr;
    expect((await site.act(['inspect-memory-by-id', own], { unconfined: true })).outcome).toBe('EINVAL');

    const foreign = (await site.act(['make-memory', key], { unconfined: true })).stderr;
    const { denied } = await site.act(['inspect-memory-by-id', foreign]);
    await site.act(['remove-memory', key], { unconfined: true });
    expect(denied).toEqual([{ call: 'shmctl', subject: foreign }]);
  });
});
