import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

export const isC = (file: string): boolean => file.endsWith('.c');
export const isCxx = (file: string): boolean => /\.(cc|cpp|cxx|c\+\+|C)$/.test(file);
export const isAssembly = (file: string): boolean => /\.(s|S|asm)$/.test(file);
export const isHeader = (file: string): boolean => /\.(h|hh|hpp|hxx|inc|inl|def)$/.test(file);
export const isCode = (file: string): boolean => isC(file) || isHeader(file) || isCxx(file) || isAssembly(file);
const isMakefile = (file: string): boolean => /(^|\/)(GNUm|M|m)akefile(\.[^/]*)?$|\.(mk|mak|make)$/.test(file);
export const isBuildFile = (file: string): boolean =>
  isMakefile(file) ||
  /(^|\/)(CMakeLists\.txt|meson\.build|meson[._]options(\.txt)?|configure(\.ac)?)$|\.cmake$/.test(file);
/** An object or a library, going by its name. */
export const isLinkable = (file: string): boolean => /\.(o|a|so(\.\d+)*)$/.test(file);

export function stem(file: string): string {
  return path.parse(file).name;
}

/** Whether `file` is `folder` or lies under it. Both are absolute, or both relative with '' for the top. */
export function isWithin(folder: string, file: string): boolean {
  if (folder === '') return file !== '..' && !file.startsWith('../');
  return file === folder || file.startsWith(folder === '/' ? folder : `${folder}/`);
}

/** The folders above a relative path, outermost ('') first. */
export function foldersAbove(file: string): string[] {
  const parts = file.split('/');
  return parts.map((_, count) => parts.slice(0, count).join('/'));
}

/** How many steps lead from one file's folder to the other's. */
export function distance(from: string, to: string): number {
  return path
    .relative(path.dirname(`/${from}`), path.dirname(`/${to}`))
    .split('/')
    .filter(Boolean).length;
}

/** For files that may have vanished, or be someone else's. */
export function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    return undefined;
  }
}

export function statOf(file: string): fs.Stats | undefined {
  return unlessUnreadable(() => fs.statSync(file, { throwIfNoEntry: false }));
}

/** Changes whenever the file does. The change time is one that no program can set back. */
export function stampOf(status: fs.Stats | undefined): string {
  return status ? `${status.ino}:${status.size}:${status.ctimeMs}` : 'absent';
}

/** For searching; empty if the file cannot be read. */
export function textOf(file: string): string {
  return unlessUnreadable(() => fs.readFileSync(file, 'utf8')) ?? '';
}

export function writeIfDifferent(file: string, bytes: Buffer): void {
  if (!unlessUnreadable(() => fs.readFileSync(file))?.equals(bytes)) fs.writeFileSync(file, bytes);
}

export function remove(file: string): void {
  fs.rmSync(file, { recursive: true, force: true });
}

export function digest(...values: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(values)).digest('hex').slice(0, 16);
}

export function unique<T>(values: Iterable<T>): T[] {
  return [...new Set(values)];
}
