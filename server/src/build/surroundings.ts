// The mirror lies a few folders deep, among links to the workspace's neighbours, so that "../common/list.h" still works.
import fs from 'node:fs';
import path from 'node:path';
import { remove, unlessUnreadable } from './files';

const LEVELS = 3;
const MAX_NEIGHBOURS = 300;
const INNER = '_';

export function treeIn(slotFolder: string): string {
  return path.join(slotFolder, 'around', ...Array<string>(LEVELS).fill(INNER));
}

export function linkSurroundings(tree: string, original: string): void {
  for (let level = 1; level <= LEVELS; level++) {
    const [ours, theirs] = [tree, original].map((folder) => path.join(folder, '../'.repeat(level))) as [string, string];
    const names = unlessUnreadable(() => fs.readdirSync(theirs)) ?? [];
    const wanted = new Set([INNER, ...(names.length > MAX_NEIGHBOURS ? [] : names)]);
    for (const name of fs.readdirSync(ours)) if (!wanted.delete(name)) remove(ours + name);
    for (const name of wanted) fs.symlinkSync(theirs + name, ours + name);
  }
}
