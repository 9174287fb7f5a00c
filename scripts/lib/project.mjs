// What the scripts share: where the project is, and how they run tools.
import { execa } from 'execa';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const root = path.join(import.meta.dirname, '../..');
export const manifest = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
export const toolsFolder = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'ordeal-tools');

/** Runs a tool in the project's root, with its output on the terminal. */
export const run = execa({ cwd: root, preferLocal: true, localDir: root, stdout: 'inherit', stderr: 'inherit' });

export async function isInstalled(tool) {
  return (await execa(tool, ['--version'], { reject: false })).code !== 'ENOENT';
}

/** A folder that goes when the script ends. */
export function temporaryFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'ordeal-script-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
}

/** A temporary copy of the project's own files, committed or not. */
export async function copyProject() {
  const copy = temporaryFolder();
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: root,
  });
  for (const file of stdout.split('\0'))
    if (file && fs.existsSync(path.join(root, file))) fs.cpSync(path.join(root, file), path.join(copy, file));
  return copy;
}

/** Builds a copy of the project with another toolchain, named by `env`, and gives the copy's folder. */
export async function buildCopy(env) {
  const copy = await copyProject();
  fs.symlinkSync(path.join(root, 'node_modules'), path.join(copy, 'node_modules'));
  await run(process.execPath, ['scripts/build.mjs'], { cwd: copy, env });
  return copy;
}

/** The native parts in a build's dist/. */
export function binariesOf(project) {
  const dist = path.join(project, 'dist');
  return fs
    .readdirSync(dist, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(dist, entry.name))
    .filter((file) => fs.readFileSync(file).toString('latin1', 0, 4) === '\x7fELF');
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}
