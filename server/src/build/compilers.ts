import fs from 'node:fs';
import path from 'node:path';
import { split } from 'shlex';
import { UserError } from '../user-error';
import { remembered } from './cache';
import { stampOf, statOf, unique, unlessUnreadable } from './files';

export interface Compiler {
  path: string;
  stamp: string;
  family: 'gcc' | 'clang';
  version: number;
  /** Why Ordeal cannot use it. */
  refusal?: string;
  /** The folder of the C library that it links. */
  libraryFolder: string;
}

const NAME = String.raw`(?:(?:x86_64|aarch64)-(?:\w+-)?linux-gnu-|musl-)?(?:cc|gcc|clang|c\+\+|g\+\+|clang\+\+|c89|c99)(?:-[\d.]+)?`;
const LAUNCHERS = new Set(['ccache', 'sccache', 'distcc', 'icecc']);
const OLDEST = { gcc: 8, clang: 11 };
const ARCHITECTURE_MACROS: Record<string, string> = { x64: '__x86_64__', arm64: '__aarch64__' };
const WHOLE_NAME = new RegExp(`^${NAME}$`);

export const isCompilerName = (name: string): boolean => WHOLE_NAME.test(name);

function searchPath(): string[] {
  return (process.env.PATH ?? '').split(':').filter((folder) => path.isAbsolute(folder));
}

export function findTool(name: string): string | undefined {
  const places = name.includes('/') ? [path.resolve(name)] : searchPath().map((folder) => path.join(folder, name));
  return places.find((file) => {
    const status = statOf(file);
    return status?.isFile() && status.mode & 0o111;
  });
}

/** A compiler's command without any cache or distributor in front. */
export function withoutLauncher(words: string[]): string[] {
  return LAUNCHERS.has(path.basename(words[0] ?? '')) ? words.slice(1) : words;
}

/** Turns `/usr/bin/gcc` into `gcc`, which a build finds by PATH. */
export function withoutCompilerPaths(text: string): string {
  return text.replace(
    new RegExp(String.raw`(?<=^|[\s="'@;&(])/(?:usr/(?:local/)?)?bin/(${NAME})(?=$|[\s"';)])`, 'gm'),
    '$1',
  );
}

/** The names by which a build might call a compiler, whether or not they are installed. */
export function compilerNames(): string[] {
  const installed = searchPath().flatMap((folder) => unlessUnreadable(() => fs.readdirSync(folder)) ?? []);
  return unique(['cc', 'gcc', 'clang', ...installed.filter(isCompilerName)]);
}

/** The compiler that `$CC` or `$CXX` names, and the flags that come with it. */
export function namedCompiler(variable: 'CC' | 'CXX'): { path: string; flags: string[] } | undefined {
  const value = process.env[variable]?.trim();
  if (!value) return undefined;
  const [name = '', ...flags] = statOf(value)?.isFile() ? [value] : withoutLauncher(split(value));
  const found = findTool(name);
  return found ? { path: found, flags } : undefined;
}

export function findDefaultCompiler(): { path: string; flags: string[] } | undefined {
  if (process.env.CC?.trim()) return namedCompiler('CC');
  const found = findTool('cc') ?? findTool('gcc') ?? findTool('clang');
  return found ? { path: found, flags: [] } : undefined;
}

/** The compiler for loose files. Throws a UserError if there is none. */
export function defaultCompiler(): { path: string; flags: string[] } {
  const compiler = findDefaultCompiler();
  if (compiler) return compiler;
  const named = process.env.CC?.trim();
  throw new UserError(
    named
      ? `The C compiler "${named}" that CC names was not found. Install it, or unset CC.`
      : 'No C compiler was found on PATH. Install gcc or clang (on Debian and Ubuntu: apt install build-essential), or set CC.',
  );
}

async function probe(compiler: string, stamp: string): Promise<Compiler> {
  const { execa } = await import('execa');
  const options = { cwd: '/', reject: false, timeout: 20_000 };
  const [macros, libc] = await Promise.all([
    execa(compiler, ['-dM', '-E', '-x', 'c', '-'], { ...options, input: '#include <stdio.h>\n' }),
    execa(compiler, ['-print-file-name=libc.so.6'], options),
  ]);
  const macro = (name: string): number =>
    Number(new RegExp(`^#define ${name} (\\d+)`, 'm').exec(macros.stdout)?.[1] ?? 0);
  const family = macro('__clang__') ? 'clang' : 'gcc';
  const version = macro('__clang_major__') || macro('__GNUC__');
  // Not remembered, because installing the C library's headers mends it without changing the compiler.
  if (macros.failed)
    throw new UserError(
      `${compiler} cannot compile a file that includes <stdio.h>. Install the C library's headers (libc6-dev), or set CC to gcc or clang.`,
      { output: macros.stderr },
    );
  const fault =
    (!version && 'is neither gcc nor clang') ||
    (!macro(ARCHITECTURE_MACROS[process.arch] ?? '') && 'builds for another processor') ||
    (!macro('__GLIBC__') && 'builds for musl or another C library, and Ordeal works only with glibc') ||
    (version < OLDEST[family] && `is ${family} ${version}, which is too old`);
  const cure = `Use gcc ${OLDEST.gcc} or clang ${OLDEST.clang} or later, on a glibc system such as Debian, Ubuntu or Fedora.`;
  const refusal = fault ? `${compiler} ${fault}. ${cure}` : undefined;
  return { path: compiler, stamp, family, version, refusal, libraryFolder: path.dirname(libc.stdout) };
}

export async function describeCompiler(compiler: string): Promise<Compiler> {
  const stamp = stampOf(statOf(compiler));
  return { ...(await remembered(`${compiler} ${stamp}`, () => probe(compiler, stamp))), path: compiler };
}
