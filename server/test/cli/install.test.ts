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
