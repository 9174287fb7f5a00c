// The mirror lies a few folders deep, among links to the workspace's neighbours, so that "../common/list.h" still works.
// A neighbour that the build works in, such as "../libft", is an annex: it is mirrored too.
import fs from 'node:fs';
import path from 'node:path';
import { isWithin, remove, statOf, unlessUnreadable } from './files';

const LEVELS = 3;
const MAX_NEIGHBOURS = 300;
const INNER = '_';

export const surroundingsIn = (slotFolder: string): string => path.join(slotFolder, 'around');

export function treeIn(slotFolder: string): string {
  return path.join(surroundingsIn(slotFolder), ...Array<string>(LEVELS).fill(INNER));
}

/** The neighbouring folder that holds an absolute path, relative to the workspace. */
export function neighbourWith(original: string, file: string): string | undefined {
  const neighbour = new RegExp(String.raw`^(\.\./){1,${LEVELS}}(?!\.)[^/]+`).exec(path.relative(original, file))?.[0];
  return neighbour && statOf(path.join(original, neighbour))?.isDirectory() ? neighbour : undefined;
}

export function linkSurroundings(tree: string, original: string, annexes: ReadonlySet<string>): void {
  for (let level = 1; level <= LEVELS; level++) {
    const up = '../'.repeat(level);
    const [ours, theirs] = [path.join(tree, up), path.join(original, up)];
    const names = unlessUnreadable(() => fs.readdirSync(theirs)) ?? [];
    const wanted = new Set([INNER, ...(names.length > MAX_NEIGHBOURS ? [] : names)]);
    for (const name of fs.readdirSync(ours)) if (!wanted.delete(name) && !annexes.has(up + name)) remove(ours + name);
    for (const name of wanted) fs.symlinkSync(isWithin(theirs + name, original) ? INNER : theirs + name, ours + name);
  }
}
