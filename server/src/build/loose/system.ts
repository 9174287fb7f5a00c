// What the machine's own libraries define.
import fs from 'node:fs';
import path from 'node:path';
import { asset } from '../../assets';
import { readElf } from '../../binary/elf';
import { wordsIn } from '../c-text';
import { stem, textOf, unique, unlessUnreadable } from '../files';

const C_LIBRARY = ['libc.so.6', 'libm.so.6', 'libpthread.so.0', 'libdl.so.2', 'librt.so.1', 'libutil.so.1'];
/** glibc keeps these in a static archive. */
const LINKED_STATICALLY = ['atexit', 'at_quick_exit', 'pthread_atfork', 'stat', 'fstat', 'lstat', 'fstatat', 'mknod'];
const TOOLCHAIN_SYMBOL =
  /^(_GLOBAL_OFFSET_TABLE_|_Z|_Unwind_|__(asan|cxa|gxx|dso|tls|aarch64|start|stop)_|__\w+[sdtx][icf]\d$)/;

function exportsOf(library: string): string[] {
  const symbols = unlessUnreadable(() => readElf(library)?.dynamicSymbols) ?? [];
  return symbols.filter(({ state }) => state === 'defined').map(({ name }) => name);
}

/** Tells the symbols that every link finds without the workspace's help. */
export function systemSymbols(libraryFolder: string): (name: string) => boolean {
  const libraries = [...C_LIBRARY.map((file) => path.join(libraryFolder, file)), asset('libordeal.so')];
  const names = new Set([...LINKED_STATICALLY, ...libraries.flatMap(exportsOf)]);
  return (name) => names.has(name) || TOOLCHAIN_SYMBOL.test(name);
}

/** The shared object behind a library's link name, which may be a linker script. */
function sharedObject(folder: string, name: string): string {
  const file = path.join(folder, name);
  if (unlessUnreadable(() => readElf(file))) return file;
  return path.resolve(folder, /(?:INPUT|GROUP)\s*\(\s*([^\s)]+)/.exec(textOf(file))?.[1] ?? name);
}

/**
 * Flags for the installed libraries that define these symbols. Only a symbol that one of the included system headers
 * declares counts, or a missing function of the user's would be taken from any library that has one of that name.
 */
export function installedLibraries(symbols: string[], systemHeaders: string[], libraryFolder: string): string[] {
  const declared = wordsIn(systemHeaders.map(textOf).join('\n'));
  const wanted = new Set(symbols.filter((name) => declared.has(name)));
  if (wanted.size === 0) return [];

  const hints = new Set(systemHeaders.flatMap((header) => [stem(header), path.basename(path.dirname(header))]));
  const folders = unique([
    libraryFolder,
    '/usr/local/lib',
    '/usr/lib',
    ...(process.env.LIBRARY_PATH?.split(':') ?? []),
  ]);
  const libraries = folders
    .flatMap((folder) => (unlessUnreadable(() => fs.readdirSync(folder)) ?? []).map((file) => ({ folder, file })))
    .filter(({ file }) => /^lib.+\.so$/.test(file))
    .map((library) => ({ ...library, name: library.file.slice(3, -3) }))
    .sort((a, b) => Number(hints.has(b.name)) - Number(hints.has(a.name)) || a.name.length - b.name.length);
  const flags = [];
  for (const { folder, file, name } of libraries) {
    if (exportsOf(sharedObject(folder, file)).filter((symbol) => wanted.delete(symbol)).length > 0)
      flags.push(`-l${name}`);
    if (wanted.size === 0) break;
  }
  return flags;
}
