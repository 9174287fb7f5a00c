// The build's side of pools. Nothing here loads the parser unless a file that has changed has a pool in it.
import fs from 'node:fs';
import path from 'node:path';
import { isC, isHeader, statOf } from '../build/files';
import type { Mirror } from '../build/mirror';
import type { Config } from '../config/config';
import { OWN_MALLOC } from './own-malloc';
import type { Hook } from './types';

const CONTRACT = /ordeal:[ \t]*(?:allocates|releases|resets|manages)\b/;
/** There, a function called free is likely a method. */
const IS_CXX = /^\s*(class|namespace|template|public)\b[^;\n]*[:{<]/m;

/** Hooks the pools of the sources that were copied since last time. */
export async function hookPools(mirror: Mirror, { pools }: Config): Promise<void> {
  for (const [file, entry] of mirror.entries) {
    if (entry.kind !== 'copy' || entry.pools || !(isC(file) || isHeader(file))) continue;
    const copy = mirror.pathOf(file);
    const status = statOf(copy);
    if (!status) continue;
    const original = fs.readFileSync(copy);
    const text = original.toString('latin1');
    const settings = pools.filter((pool) => path.normalize(pool.file ?? file) === file && text.includes(pool.function));
    const hasOwnMalloc = text.search(OWN_MALLOC) >= 0 && !IS_CXX.test(text);
    if (settings.length === 0 && !CONTRACT.test(text) && !hasOwnMalloc) {
      entry.pools = { hooks: [], annotated: [], beneath: [], notices: [] };
      continue;
    }
    const { rewrite } = await import('./rewrite');
    const { bytes, ...facts } = await rewrite(file, original, settings);
    fs.rmSync(copy);
    fs.writeFileSync(copy, bytes, { mode: status.mode });
    fs.utimesSync(copy, status.atime, status.mtimeMs / 1000);
    entry.pools = facts;
  }
}

export function withoutHooks(bytes: Buffer, hooks: Hook[] = []): Buffer {
  const starts = [0, ...hooks.map(({ offset, length }) => offset + length)];
  return hooks.length === 0
    ? bytes
    : Buffer.concat(starts.map((start, at) => bytes.subarray(start, hooks[at]?.offset)));
}

/** The user's column for one that a compiler counted in a hooked file: 0 if there is none, undefined within a hook. */
export function columnWithoutHooks(hooks: Hook[] = [], line: number, column = 0): number | undefined {
  let shift = 0;
  for (const hook of hooks) {
    if (hook.line !== line || (column && column < hook.column)) continue;
    if (column < hook.column + hook.length) return undefined;
    shift += hook.length;
  }
  return column - shift;
}
