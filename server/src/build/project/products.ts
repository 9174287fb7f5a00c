// What builds have made in the mirror. Marks say what each is made from, wherever it was copied or moved to.
import fs from 'node:fs';
import path from 'node:path';
import { readElf } from '../../binary/elf';
import { remove, stampOf, statOf, stem, unlessUnreadable } from '../files';
import { marksIn } from '../ledger';
import type { Site } from '../site';

export interface Product {
  stamp: string;
  type: 'executable' | 'shared' | 'other';
  marks: string[];
  /** The shared libraries that it names, and whether it can load others. */
  needed: string[];
  loadsModules: boolean;
}

/** Build tools' own files, which they keep whole themselves and cannot do without. */
const BOOKKEEPING = /\.(d|Po|Plo)$|\/\.ninja_|\/CMakeFiles\/.*(?<!\.o)$|\/build\.ninja$|\/meson-/;

function* madeFiles(site: Site, folder: string): Generator<string> {
  const listing = unlessUnreadable(() => fs.readdirSync(site.mirror.pathOf(folder), { withFileTypes: true }));
  for (const entry of listing ?? []) {
    const file = folder ? `${folder}/${entry.name}` : entry.name;
    if (entry.isDirectory()) yield* madeFiles(site, file);
    else if (entry.isFile() && site.mirror.entries.get(file)?.kind !== 'copy' && !BOOKKEEPING.test(file)) yield file;
  }
}

function examine(file: string, stamp: string): Product {
  const elf = unlessUnreadable(() => readElf(file));
  const marks = elf || file.endsWith('.a') ? marksIn(fs.readFileSync(file)) : [];
  const type = elf && marks.length > 0 ? elf.type : 'other';
  if (!elf || (type !== 'executable' && type !== 'shared'))
    return { stamp, type: 'other', marks, needed: [], loadsModules: false };
  return {
    stamp,
    type,
    marks,
    needed: elf.needed,
    loadsModules: elf.dynamicSymbols.some(({ name }) => name === 'dlopen'),
  };
}

function removeProduct({ mirror, store }: Site, file: string): void {
  remove(mirror.pathOf(file));
  store.state.products.delete(file);
}

/** Whether every program and shared library is still as the build left it. */
export function areProductsIntact({ store, mirror }: Site): boolean {
  return [...store.state.products].every(
    ([file, { type, stamp }]) => type === 'other' || stamp === stampOf(statOf(mirror.pathOf(file))),
  );
}

export function scanProducts(site: Site): void {
  const { state } = site.store;
  const known = state.products;
  state.products = new Map();
  for (const file of site.mirror.roots.flatMap((root) => [...madeFiles(site, root)])) {
    const absolute = `${site.mirror.tree}/${file}`;
    const stamp = stampOf(statOf(absolute));
    const before = known.get(file);
    state.products.set(file, before?.stamp === stamp ? before : examine(absolute, stamp));
  }
  site.store.touch();
}

/**
 * Removes each object, library and program that has out-of-date code in it, so that even a Makefile that lists no
 * headers must make them again. Returns them.
 */
export function removeStaleProducts(site: Site): string[] {
  const { products, members } = site.store.state;
  const stale = [...products].filter(([, { marks }]) => marks.some((id) => !site.ledger.get(id))).map(([file]) => file);
  for (const file of stale) {
    if (file.endsWith('.a')) members.set(file, [...(members.get(file) ?? []), ...(products.get(file)?.marks ?? [])]);
    removeProduct(site, file);
  }
  for (const name of fs.readdirSync(site.tools.objects))
    if (name.endsWith('.o') && !site.ledger.get(stem(name))) remove(path.join(site.tools.objects, name));
  return stale;
}

/**
 * Where the rule for each object also adds it to an archive, an archive that is made again gets only the new objects.
 * Removes the others, so that they are made and added too. Returns whether there were any.
 */
export function removeLeftOutMembers(site: Site): boolean {
  const { products, members } = site.store.state;
  const leftOut = new Set<string>();
  for (const [archive, before] of members) {
    const now = products.get(archive)?.marks;
    if (!now) continue;
    for (const id of before) leftOut.add(id);
    for (const id of now) leftOut.delete(id);
    members.delete(archive);
  }
  const objects = [...products].filter(
    ([file, { marks }]) => file.endsWith('.o') && marks.some((id) => leftOut.has(id)),
  );
  for (const [file] of objects) removeProduct(site, file);
  return objects.length > 0;
}

/** Removes what an interrupted build may have left half written. An object whose compilation was recorded is whole. */
export function removeUnfinished(site: Site, since: number): void {
  scanProducts(site);
  const { products } = site.store.state;
  for (const [file, { marks }] of products) {
    const isWhole = path.extname(file) === '.o' && marks.length > 0;
    if (!isWhole && (statOf(site.mirror.pathOf(file))?.ctimeMs ?? 0) >= since) removeProduct(site, file);
  }
}
