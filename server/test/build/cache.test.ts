import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { privateFolder, takeSlot, trimCache } from '../../src/build/cache';
import { cacheFolder } from '../../src/cache-folder';
import { CLI } from '../cli/sandbox';
import { MAIN, MAKEFILE, outputOf, printing, project, returning } from './harness';

const SOURCES = { Makefile: MAKEFILE, 'main.c': MAIN, 'value.c': returning('value', '1') };

describe('the cache', () => {
  it('is closed to other users, even if it was open', async () => {
    const { at, built } = project({ 'main.c': printing('1') });
    vi.stubEnv('XDG_CACHE_HOME', at('../cache'));
    fs.mkdirSync(cacheFolder(), { recursive: true, mode: 0o755 });
    await built();
    expect(fs.statSync(cacheFolder()).mode & 0o777).toBe(0o700);
  });

  it("is refused if it is another user's, or cannot be made", async () => {
    const { at, failure } = project({ 'main.c': printing('1') });
    const getuid = vi.spyOn(process, 'getuid').mockReturnValue(process.getuid!() + 1);
    expect((await failure()).message).toMatch(/belongs to another user.*XDG_CACHE_HOME/);
    getuid.mockRestore();
    vi.stubEnv('XDG_CACHE_HOME', at('main.c'));
    expect((await failure()).message).toMatch(/cannot be written.*XDG_CACHE_HOME/);
  });

  it('drops the slots used longest ago until it fits, but none that is held', async () => {
    vi.stubEnv('XDG_CACHE_HOME', project({}).workspace);
    const slots = await Promise.all(['/held', '/old', '/newer', '/newest'].map(takeSlot));
    for (const [index, { folder }] of slots.entries()) {
      fs.writeFileSync(path.join(folder, 'bulk'), Buffer.alloc(10_000));
      fs.utimesSync(folder, index + 1, index + 1);
    }
    for (const slot of slots.slice(1)) await slot.release(false);
    await trimCache(25_000);
    expect(slots.map(({ folder }) => fs.existsSync(folder))).toEqual([true, false, true, true]);

    await slots[0].release(false);
    fs.writeFileSync(path.join(slots[3].folder, 'bulk'), Buffer.alloc(20_000));
    await trimCache(25_000);
    expect(slots.map(({ folder }) => fs.existsSync(folder))).toEqual([false, false, false, true]);
  });

  it('is trimmed by a build', async () => {
    const { built } = project({ 'main.c': printing('1') });
    const bulky = path.join(privateFolder('slots'), 'bulky');
    fs.mkdirSync(bulky);
    fs.writeFileSync(path.join(bulky, 'sparse'), '');
    fs.truncateSync(path.join(bulky, 'sparse'), 3 * 1024 ** 3);
    fs.utimesSync(bulky, 1, 1);
    await built();
    expect(fs.existsSync(bulky)).toBe(false);
  });

  it('gives two windows on one workspace a mirror each', async () => {
    const { open } = project(SOURCES);
    const [one, two] = await Promise.all([
      open(),
      open('.', { unsaved: new Map([['value.c', returning('value', '2')]]) }),
    ]);
    expect([await outputOf(one.programs[0]), await outputOf(two.programs[0])]).toEqual(['1', '2']);
  });

  it.each([
    ['a damaged state', (tree) => fs.truncateSync(path.join(tree, '../../../../state'), 100)],
    ['the loss of a program', (tree) => fs.rmSync(path.join(tree, 'app'))],
    ['the loss of a source', (tree) => fs.rmSync(path.join(tree, 'value.c'))],
    ['the loss of the mirror', (tree) => fs.rmSync(tree, { recursive: true })],
  ])('gets over %s', async (_, damage) => {
    const { built, outputs } = project(SOURCES);
    damage((await built()).tree);
    expect(await outputs()).toEqual({ app: '1' });
  });
});

describe('a build that hangs', () => {
  /** It writes half of value.c, notes its process, and waits for as long as there is a file called "stall". */
  function stalling() {
    const sample = project({ 'main.c': MAIN, '../flags/stall': '' });
    const flags = sample.at('../flags');
    sample.write({
      'ordeal.json': { allow: { paths: [flags] } },
      Makefile: `${MAKEFILE}value.c:\n\t./generate >$@\n`,
      generate: `#!/bin/sh
        trap '' INT TERM
        echo 'int value(void) {'
        if [ -e ${flags}/stall ]; then echo $$ >${flags}/draft; mv ${flags}/draft ${flags}/pid; exec sleep 100; fi
        echo 'return 1; }'`,
    });
    const patiently = { timeout: 60_000 };
    return {
      ...sample,
      stalled: () => vi.waitFor(() => fs.readFileSync(`${flags}/pid`, 'utf8').trim(), patiently),
      ended: (pid) => vi.waitFor(() => expect(fs.existsSync(`/proc/${pid}`)).toBe(false), patiently),
      unstall: () => fs.rmSync(`${flags}/stall`),
    };
  }

  it('can be cancelled, and leaves no process and nothing half made', async () => {
    const { built, outputs, stalled, ended, unstall } = stalling();
    const controller = new AbortController();
    const building = built('.', {}, controller.signal);
    const pid = await stalled();
    controller.abort();
    await expect(building).rejects.toMatchObject({ name: 'AbortError' });
    await ended(pid);
    unstall();
    expect(await outputs()).toEqual({ app: '1' });
  });

  it('ends with Ordeal when that is killed, and the next build mends what it left', async () => {
    const { workspace, stalled, ended, unstall } = stalling();
    const ordeal = () => execa(process.execPath, [CLI, 'run', '--format=json'], { cwd: workspace, reject: false });
    const doomed = ordeal();
    const pid = await stalled();
    doomed.kill('SIGKILL');
    await doomed;
    await ended(pid);
    unstall();
    expect(JSON.parse((await ordeal()).stdout).plainRuns).toMatchObject([{ stdout: '1' }]);
  });
});
