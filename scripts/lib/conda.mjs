// Tools from conda-forge, kept in the user's cache folder.
import fs from 'node:fs';
import path from 'node:path';
import { fail, isInstalled, run, toolsFolder } from './project.mjs';

export const OLDEST_GLIBC = '2.28';
export const PORTABLE_COMPILERS = [
  'gcc_linux-64=13',
  'gxx_linux-64=13',
  `sysroot_linux-64=${OLDEST_GLIBC}`,
  'patchelf',
];
export const EDITOR_TOOLS = ['code-server=4.114', 'gdb', 'nvim'];
export const SCRIPT_LINTERS = ['actionlint', 'shellcheck'];

function prefixOf(packages) {
  return path.join(toolsFolder, packages.join('_').replace(/[^\w.-]/g, '-'));
}

/** The folder that `packages` are installed in, if they are. */
export function findTools(packages) {
  const prefix = prefixOf(packages);
  return fs.existsSync(path.join(prefix, 'complete')) ? prefix : undefined;
}

export async function installTools(packages) {
  const prefix = prefixOf(packages);
  if (findTools(packages)) return prefix;
  if (!(await isInstalled('micromamba'))) fail(`Put micromamba on PATH: it installs ${packages.join(', ')}.`);
  fs.rmSync(prefix, { recursive: true, force: true });
  await run('micromamba', ['create', '-qy', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages]);
  fs.writeFileSync(path.join(prefix, 'complete'), '');
  return prefix;
}
