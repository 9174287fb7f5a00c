import { build } from 'esbuild';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { Site, USERS } from './harness';

/** Starts a process that makes a scratch folder in `site.inside`, prints its path and goes on with `script`. */
async function startOwner(site, script) {
  const outfile = path.join(site.root, 'scratch.cjs');
  const entry = path.join(__dirname, '../../src/confine/scratch.ts');
  await build({ entryPoints: [entry], outfile, bundle: true, platform: 'node' });
  const start = `const scratch = require(${JSON.stringify(outfile)}).makeScratch(); console.log(scratch.path);`;
  const owner = site.spawn([process.execPath, '-e', start + script]);
  return { owner, folder: String(await once(owner.stdout, 'data')).trim() };
}

describe.each(USERS)('as $user', ({ ids }) => {
  test('a scratch folder is private, and is swept only once its owner is dead', async () => {
    const site = new Site(ids);
    const dead = await startOwner(site, 'process.stdin.resume()');
    const alive = await startOwner(site, 'process.stdin.resume()');
    expect(fs.statSync(dead.folder).mode & 0o777).toBe(0o700);
    dead.owner.kill('SIGKILL');
    await dead.owner;
    await (
      await startOwner(site, 'scratch.remove()')
    ).owner;
    expect(fs.readdirSync(site.inside)).toEqual(['file', 'folder', path.basename(alive.folder)]);
  });

  test('locked folders are removed, and links out of them are not followed', async () => {
    const site = new Site(ids);
    const lock = `mkdir -p x/y && ln -s ${site.outside} x/y/link && chmod 0 x/y x`;
    const script = `child_process.execSync('${lock}', { cwd: scratch.path }); scratch.remove()`;
    const { owner, folder } = await startOwner(site, script);
    expect((await owner).exitCode).toBe(0);
    expect(fs.existsSync(folder)).toBe(false);
    expect(fs.readdirSync(site.outside)).toEqual(['file', 'folder']);
  });
});
