import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import v8 from 'node:v8';
import { asset } from '../assets';
import { cacheFolder } from '../cache-folder';
import { removeTree } from '../confine/scratch';
import { UserError } from '../user-error';
import { digest, remove, stampOf, statOf, unlessUnreadable } from './files';

const MAX_BYTES = 2 * 1024 ** 3;
const MAX_SLOTS = 64;
const MAX_ANSWERS = 256;
/** A run that was just replaced lets go of its slot within this long, and that slot is the warm one. */
const HANDOVER_MS = 300;
const TRIM_INTERVAL_MS = 60_000;

/** Makes a folder of the cache, which only its owner can enter, and gives its real path. */
export function privateFolder(name: string): string {
  const root = cacheFolder();
  const cure = 'Set XDG_CACHE_HOME to a folder of your own.';
  try {
    fs.mkdirSync(root, { recursive: true, mode: 0o700 });
    const { uid, mode } = fs.statSync(root);
    if (uid !== process.getuid?.()) throw new UserError(`The cache ${root} belongs to another user. ${cure}`);
    if (mode & 0o077) fs.chmodSync(root, 0o700);
    fs.mkdirSync(path.join(root, name), { recursive: true });
    return fs.realpathSync.native(path.join(root, name));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw code ? new UserError(`The cache ${root} cannot be written (${code}). ${cure}`) : error;
  }
}

/** Undefined if the file is missing or damaged. */
export function readValue<T>(file: string): T | undefined {
  try {
    return v8.deserialize(fs.readFileSync(file)) as T;
  } catch {
    return undefined;
  }
}

export function writeValue(file: string, value: unknown): void {
  const draft = `${file}.${process.pid}`;
  fs.writeFileSync(draft, v8.serialize(value));
  fs.renameSync(draft, file);
}

/** The answer that this version of Ordeal gave to `question` before, or else a new one. */
export async function remembered<T>(question: string, answer: () => Promise<T>): Promise<T> {
  const folder = privateFolder('answers');
  const file = path.join(folder, digest(question, stampOf(statOf(__filename))));
  const known = readValue<T>(file);
  if (known !== undefined) return known;
  const value = await answer();
  const others = fs.readdirSync(folder).filter((name) => !name.includes('.'));
  if (others.length > MAX_ANSWERS) for (const name of others) remove(path.join(folder, name));
  writeValue(file, value);
  return value;
}

/** A name in the abstract socket namespace has one holder, and the kernel frees it however that holder ends. */
function tryLock(folder: string): Promise<(() => void) | undefined> {
  return new Promise((resolve, reject) => {
    const server = net.createServer((connection) => connection.destroy()).unref();
    server.once('error', (error: NodeJS.ErrnoException) =>
      error.code === 'EADDRINUSE' ? resolve(undefined) : reject(error),
    );
    // Node versions differ in how they pad a shorter name.
    const name = `\0ordeal-${digest(folder)}`.padEnd(108, '-');
    server.listen({ path: name, exclusive: true }, () => resolve(() => void server.close()));
  });
}

function sizeOf(folder: string): number {
  const entries = unlessUnreadable(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.reduce((total, entry) => {
    const file = path.join(folder, entry.name);
    return total + (entry.isDirectory() ? sizeOf(file) : entry.isFile() ? (statOf(file)?.size ?? 0) : 0);
  }, 0);
}

/** Measuring is slow, so a slot's size is kept for as long as its state stays the same. */
function slotSize(folder: string): number {
  const [sizeFile, stamp] = [path.join(folder, 'size'), stampOf(statOf(path.join(folder, 'state')))];
  const known = readValue<{ stamp: string; bytes: number }>(sizeFile);
  if (known?.stamp === stamp && stamp !== stampOf(undefined)) return known.bytes;
  const bytes = sizeOf(folder);
  unlessUnreadable(() => {
    const { atime, mtime } = fs.statSync(folder);
    writeValue(sizeFile, { stamp, bytes });
    fs.utimesSync(folder, atime, mtime);
  });
  return bytes;
}

/** Removes the slots that were used longest ago until the rest fit. */
export async function trimCache(maxBytes = MAX_BYTES): Promise<void> {
  const root = privateFolder('slots');
  const slots = fs
    .readdirSync(root)
    .map((name) => path.join(root, name))
    .map((folder) => ({ folder, used: statOf(folder)?.mtimeMs ?? 0 }))
    .sort((a, b) => b.used - a.used);
  let total = 0;
  for (const [index, { folder }] of slots.entries()) {
    total += slotSize(folder);
    if (index === 0 || (index < MAX_SLOTS && total <= maxBytes)) continue;
    const unlock = await tryLock(folder);
    if (!unlock) continue;
    // The state goes first, so that half a slot is never taken for a whole one.
    for (const doomed of [path.join(folder, 'state'), folder]) unlessUnreadable(() => removeTree(doomed));
    unlock();
  }
}

/** A workspace's folder in the cache, held by one build at a time. */
export interface Slot {
  folder: string;
  release(hasGrown: boolean): Promise<void>;
}

function heldSlot(folder: string, unlock: () => void): Slot {
  fs.mkdirSync(folder, { recursive: true });
  fs.utimesSync(folder, new Date(), new Date());
  return {
    folder,
    async release(hasGrown) {
      const sizeFile = path.join(folder, 'size');
      try {
        if (hasGrown && Date.now() - (statOf(sizeFile)?.mtimeMs ?? 0) > TRIM_INTERVAL_MS) await trimCache();
      } finally {
        unlock();
      }
    },
  };
}

/** A second build of a workspace gets a slot of its own, because the first may be held for a whole debug session. */
export async function takeSlot(realWorkspace: string): Promise<Slot> {
  const root = privateFolder('slots');
  // Locks reach no further than the network namespace, so containers that share a cache must not share slots.
  const name = digest(
    realWorkspace,
    asset(''),
    unlessUnreadable(() => fs.readlinkSync('/proc/self/ns/net')),
  );
  const patienceEnds = Date.now() + HANDOVER_MS;
  for (let index = 0; ;) {
    const folder = path.join(root, `${name}-${index}`);
    const unlock = await tryLock(folder);
    if (unlock) return heldSlot(folder, unlock);
    if (Date.now() < patienceEnds) await setTimeout(10);
    else index++;
  }
}
