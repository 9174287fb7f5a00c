// Ordeal as its users get it: installed outside the checkout, under a path with a space.
import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { LEAKY, PROJECT, sandbox } from './sandbox';

const INSTALL_MS = 600_000;

/** A repository of the working tree's files, committed or not. */
async function makeRepository(folder) {
  fs.mkdirSync(folder);
  const git = execa({ cwd: folder });
  await git('git', ['init', '--quiet']);
  await git('git', [`--work-tree=${PROJECT}`, 'add', '--all']);
  await git('git', [
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.invalid',
    '-c',
    'commit.gpgsign=false',
    'commit',
    '-qm',
    'test',
  ]);
}

async function expectWorking(inside, command) {
  const { exitCode, stdout, stderr } = await inside(command, ['run', '--format', 'json']);
  expect(exitCode, stderr).toBe(1);
  expect(JSON.parse(stdout).findings).toMatchObject([{ kind: 'leak', location: { file: 'a.c', line: 4 } }]);
}

test('a packed tarball, installed globally', { timeout: INSTALL_MS }, async () => {
  const { root, inside } = sandbox({ 'a.c': LEAKY });
  const prefix = path.join(root, 'my tools');
  const packed = await execa('npm', ['pack', '--json', '--ignore-scripts', '--pack-destination', root], {
    cwd: PROJECT,
  });
  const [{ filename, files }] = JSON.parse(packed.stdout);
  expect(files.filter((file) => /\.(ts|c|map)$/.test(file.path))).toEqual([]);
  await execa('npm', ['install', '--global', '--prefix', prefix, path.join(root, filename)], { cwd: root });
  await expectWorking(inside, path.join(prefix, 'bin/ordeal'));
});

test('a local git URL, installed globally', { timeout: INSTALL_MS }, async () => {
  const { root, inside } = sandbox({ 'a.c': LEAKY });
  const prefix = path.join(root, 'my tools');
  await makeRepository(path.join(root, 'repository'));
  await execa('npm', ['install', '--global', '--prefix', prefix, `git+file://${root}/repository`], { cwd: root });
  await expectWorking(inside, path.join(prefix, 'bin/ordeal'));
});

test.skipIf(!fs.existsSync('/usr/bin/unzip'))(
  'the .vsix holds what the Marketplace shows, and works unpacked',
  { timeout: INSTALL_MS },
  async () => {
    const { root, inside } = sandbox({ 'a.c': LEAKY });
    const vsix = process.env.ORDEAL_VSIX ?? path.join(root, 'ordeal.vsix');
    if (!process.env.ORDEAL_VSIX) await execa(process.execPath, ['scripts/package.mjs', vsix], { cwd: PROJECT });
    const folder = path.join(root, 'my extensions');
    await execa('unzip', ['-q', vsix, '-d', folder]);
    const read = (name) => fs.readFileSync(path.join(folder, name), 'utf8');
    const manifest = read('extension.vsixmanifest');
    expect(manifest).toContain(`TargetPlatform="linux-${process.arch}"`);
    const assets = new Map(
      [...manifest.matchAll(/Services\.([\w.]+)" Path="([^"]+)"/g)].map(([, type, file]) => [type, file]),
    );
    for (const type of ['Icons.Default', 'Content.Details', 'Content.Changelog', 'Content.License'])
      expect(read(assets.get(type)), type).not.toBe('');
    expect(read(assets.get('Content.Details'))).not.toMatch(/\]\((?!https:|#)/);
    await expectWorking(inside, path.join(folder, 'extension/dist/cli.js'));
  },
);
