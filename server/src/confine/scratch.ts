import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { unlessUnreadable } from '../build/files';

export interface Scratch {
  /** A real path, with no symbolic link in it. */
  path: string;
  remove(): void;
}

// ordeal-<pid namespace>-<pid>-<start time>-<random>
const SCRATCH_NAME = /^ordeal-(\d+)-(\d+)-(\d+)-\w{6}$/;
const FOREIGN_LIFETIME_MS = 24 * 60 * 60 * 1000;
const sweptFolders = new Set<string>();

/** Tells a process from a later one with the same pid. Undefined once it has ended. */
function startTime(pid: string): string | undefined {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch {
    return undefined;
  }
}

function unlockFolders(folder: Buffer): void {
  fs.chmodSync(folder, 0o700);
  for (const name of fs.readdirSync(folder, 'buffer')) {
    const child = Buffer.concat([folder, Buffer.from(path.sep), name]);
    if (fs.lstatSync(child).isDirectory()) unlockFolders(child);
  }
}

/** Most scratch folders are, and rmSync's first call is slow enough to show in a small program's run. */
function removeIfEmpty(folder: string): boolean {
  try {
    fs.rmdirSync(folder);
    return true;
  } catch {
    return false;
  }
}

/** Removes a file or folder, even if a program took away the permission to. Links are not followed. */
export function removeTree(target: string): void {
  const status = fs.lstatSync(target, { throwIfNoEntry: false });
  if (!status) return;
  if (!status.isDirectory()) return fs.unlinkSync(target);
  if (removeIfEmpty(target)) return;
  try {
    fs.rmSync(target, { recursive: true, force: true });
  } catch {
    unlockFolders(Buffer.from(target));
    fs.rmSync(target, { recursive: true, force: true, maxRetries: 3 });
  }
}

function sweep(parent: string, ownNamespace: string): void {
  for (const name of unlessUnreadable(() => fs.readdirSync(parent)) ?? []) {
    const [, namespace, pid, started] = SCRATCH_NAME.exec(name) ?? [];
    if (!pid) continue;
    const folder = path.join(parent, name);
    try {
      const stat = fs.lstatSync(folder);
      // An owner in another container cannot be looked up, so only age tells.
      const stale =
        namespace === ownNamespace ? startTime(pid) !== started : Date.now() - stat.mtimeMs > FOREIGN_LIFETIME_MS;
      if (stale && stat.isDirectory() && stat.uid === process.getuid?.()) removeTree(folder);
    } catch {
      // Another Ordeal is sweeping it too.
    }
  }
}

/** Makes a private temporary folder. Soon after the first call, those whose owners have died are removed. */
export function makeScratch(): Scratch {
  const parent = fs.realpathSync.native(os.tmpdir());
  const namespace = String(fs.statSync('/proc/self/ns/pid').ino);
  if (!sweptFolders.has(parent)) setImmediate(sweep, parent, namespace);
  sweptFolders.add(parent);
  const folder = fs.mkdtempSync(path.join(parent, `ordeal-${namespace}-${process.pid}-${startTime('self')}-`));
  return { path: folder, remove: () => removeTree(folder) };
}
