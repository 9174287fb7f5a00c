import fs from 'node:fs';
import path from 'node:path';
import { makeScratch } from '../confine/scratch';
import { UserError } from '../user-error';
import { remembered } from './cache';
import type { Compiler } from './compilers';
import { checkingFlags } from './flags';

// One array for each section that globals land in. The runtime knows the prefix.
const SOURCE = `
__attribute__((used)) static char ordeal_fence_data[32] = {1};
__attribute__((used)) static char ordeal_fence_bss[32];
__attribute__((used)) static const char ordeal_fence_rodata[32] = {1};
__attribute__((used)) static char *const ordeal_fence_relro[4] = {ordeal_fence_data};
`;

async function compile(compiler: Compiler, flags: string[]): Promise<Buffer> {
  const { execa } = await import('execa');
  const scratch = makeScratch();
  try {
    const object = path.join(scratch.path, 'fence.o');
    const result = await execa(compiler.path, [...flags, '-o', object], { input: SOURCE, cwd: '/', reject: false });
    if (!result.failed) return fs.readFileSync(object);
    const message = `${compiler.path} cannot add Ordeal's checks to a program. Set CC to another gcc or clang.`;
    throw new UserError(message, { command: result.escapedCommand, output: result.stderr });
  } finally {
    scratch.remove();
  }
}

/** A global has guard bytes only after it, so this object goes first in each link, to guard the first from below. */
export function fenceObject(compiler: Compiler): Promise<Buffer> {
  const flags = [...checkingFlags(compiler), '-O0', '-fPIC', '-fno-common', '-c', '-xc', '-'];
  return remembered([compiler.stamp, ...flags].join(' '), () => compile(compiler, flags));
}
