import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { IS_ROOT, Site, snapshot, tool, USERS, useTools } from './harness';

useTools('act', 'race');

const CHANGES = [
  ...['write', 'open-truncating', 'openat2', 'reopen', 'truncate', 'unlink', 'chmod', 'fchmod', 'chmod-through-proc'],
  ...['chown', 'lchown', 'fchownat-empty', 'utime', 'futimens', 'setxattr', 'fsetxattr', 'set-flag'],
].map((action) => [action, 'file']);
const CREATIONS = ['create', 'mkdir', 'mkfifo', 'symlink', 'listen'].map((action) => [action, 'new']);
const CLOCK_TICK_MS = 11;

describe.each(USERS)('as $user', ({ ids }) => {
  test.for([...CHANGES, ...CREATIONS, ['rmdir', 'folder']])(
    '%s works only inside',
    async ([action, name], { skip }) => {
      const site = new Site(ids);
      const before = snapshot(site.outside);
      await setTimeout(CLOCK_TICK_MS);

      const confined = await site.act([action, site.out(name)]);
      expect(confined.outcome).toMatch(/EACCES|EPERM/);
      expect(confined).toMatchObject({ denied: [{ subject: site.out(name) }], touched: [] });
      expect(snapshot(site.outside)).toEqual(before);

      const unconfined = await site.act([action, site.out(name)], { unconfined: true });
      skip(/ENOTSUP|ENOTTY/.test(unconfined.outcome), 'the temporary file system lacks this feature');
      expect(unconfined).toMatchObject({ outcome: 'ok', denied: [] });
      expect(snapshot(site.outside)).not.toEqual(before);

      expect(await site.act([action, name])).toMatchObject({ outcome: 'ok', denied: [], touched: [site.in(name)] });
    },
  );

  test.for([
    ['rename', '../b/file', 'new', 'file'],
    ['rename', 'file', '../b/file', 'file'],
    ['link', '../b/file', 'new', 'file'],
    ['link', 'file', '../b/new', 'new'],
    ['fchmodat', '../b/folder', '../file', 'file'],
  ])('%s %s %s is denied', async ([action, first, second, subject]) => {
    const site = new Site(ids);
    const before = snapshot(site.outside);
    expect((await site.act([action, first, second])).denied).toMatchObject([{ subject: site.out(subject) }]);
    expect(snapshot(site.outside)).toEqual(before);
    expect((await site.act([action, first, second], { unconfined: true })).outcome).toBe('ok');
  });

  test('symbolic links are followed as the kernel follows them', async () => {
    const site = new Site(ids);
    await site.run(['sh', '-c', 'ln -s ../b/file to-file; ln -s ../b/folder to-folder; ln -s ../b/new dangling']);
    const deniedBy = async (...action) => (await site.act(action)).denied.map(({ subject }) => subject);
    expect(await deniedBy('chmod', 'to-file')).toEqual([site.out('file')]);
    expect(await deniedBy('chmod', 'to-folder/../file')).toEqual([site.out('file')]);
    expect(await deniedBy('lchown', 'to-folder/')).toEqual([site.out('folder')]);
    expect(await deniedBy('create', 'dangling')).toEqual([site.out('new')]);
    expect(await site.act(['unlink', 'to-file'])).toMatchObject({ outcome: 'ok', touched: [site.in('to-file')] });

    fs.symlinkSync(site.inside, site.out('back'));
    expect(await site.act(['chmod', site.out('back/file')])).toMatchObject({
      outcome: 'ok',
      touched: [site.in('file')],
    });
  });

  test.for([
    ['mkdir', 'folder', 'EEXIST'],
    ['create-exclusive', 'file', 'EEXIST'],
    ['unlink', 'missing', 'ENOENT'],
    ['write', 'missing', 'ENOENT'],
    ['chmod', 'missing', 'ENOENT'],
    ['create', 'missing/new', 'ENOENT'],
    ['create', 'file/new', 'ENOTDIR'],
    ['write', 'folder', 'EISDIR'],
    ['chmod', 'loop', 'ELOOP'],
    ['create', 'n'.repeat(300), 'ENAMETOOLONG'],
  ])('%s of %s fails as it would anyway', async ([action, name, outcome]) => {
    const site = new Site(ids);
    fs.symlinkSync('loop', site.out('loop'));
    expect(await site.act([action, site.out(name)])).toMatchObject({ outcome, denied: [] });
    expect((await site.act([action, site.out(name)], { unconfined: true })).outcome).toBe(outcome);
  });

  test('a writable file can be changed, but neither it nor its neighbours removed or made', async () => {
    const site = new Site(ids);
    const options = { writable: [site.out('file')] };
    expect((await site.act(['write', site.out('file')], options)).outcome).toBe('ok');
    expect((await site.act(['unlink', site.out('file')], options)).outcome).toBe('EACCES');
    expect((await site.act(['create', site.out('file2')], options)).outcome).toBe('EACCES');
  });

  test.for([
    ['write', '/dev/null'],
    ['create', '/dev/zero'],
    ['create', '/dev/stderr'],
    ['reopen-memfd'],
    ['name-thread'],
    ['name-temporary', 'new'],
    ['rename', 'file', 'folder/file'],
    ['read', '../b/file'],
  ])('%s %s just works', async (action) => {
    expect(await new Site(ids).act(action)).toMatchObject({ outcome: 'ok', denied: [] });
  });

  test('the kernel stops a write that slips past the supervisor', async () => {
    const site = new Site(ids);
    expect((await site.run([tool('race'), site.in('file'), site.out('file')])).exitCode).toBe(0);
    expect(fs.readFileSync(site.out('file'), 'utf8')).toBe('precious\n');
  });
});

test('both names of a rename or a link are touched, unconfined too', async () => {
  const site = new Site();
  expect((await site.act(['link', 'file', 'new'])).touched).toEqual([site.in('file'), site.in('new')]);
  expect((await site.act(['rename', 'new', 'newer'])).touched).toEqual([site.in('new'), site.in('newer')]);
  expect((await site.act(['rename', 'newer', '../b/new'], { unconfined: true })).touched).toEqual([site.in('newer')]);
});

test('a path is reported each time that it is touched', async () => {
  const site = new Site();
  await site.run(['sh', '-c', 'echo > file; echo > file']);
  expect(fs.readFileSync(`${site.root}/report`, 'utf8')).toBe(`touched\0\0${site.in('file')}\0`.repeat(2));
});

test('a name that is not UTF-8 is reported as its folder', async () => {
  const site = new Site();
  expect((await site.run(['bash', '-c', "echo > folder/$'caf\\xe9'"])).touched).toEqual([site.in('folder')]);
});

if (IS_ROOT)
  test("root reads other users' files, and has no other privilege", async () => {
    const site = new Site(USERS[1].ids);
    site.ids = {};
    fs.chmodSync(site.outside, 0o700);
    expect((await site.act(['read', site.out('file')])).outcome).toBe('ok');
    expect((await site.run(['grep', 'CapPrm', '/proc/self/status'])).stdout).toMatch(/\s0+2$/);
  });
