import { execa } from 'execa';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, afterEach, beforeEach, onTestFinished, vi } from 'vitest';
import { build } from '../../src/build/build';
import { loadConfig } from '../../src/config/config';
import { UserError } from '../../src/user-error';

const temporaryFolder = () => fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'ordeal-test-')));

// One cache for a whole test file, so that the compilers are probed once.
const sharedCache = temporaryFolder();
beforeEach(() => void vi.stubEnv('XDG_CACHE_HOME', sharedCache));
afterEach(() => void vi.unstubAllEnvs());
afterAll(() => fs.rmSync(sharedCache, { recursive: true, force: true }));

/** A program that prints the value of an int expression. */
export const printing = (expression, before = '') =>
  `#include <stdio.h>\n${before}\nint main(void) { printf("%d", ${expression}); return 0; }\n`;

export const returning = (name, expression, before = '') => `${before}\nint ${name}(void) { return ${expression}; }\n`;

/** Prints what `value`, in another file, returns. */
export const MAIN = printing('value()', 'int value(void);');

export const MAKEFILE = 'app: main.o value.o\n\t$(CC) -o $@ $^\n';

/** Each path under a folder, with what would show that it was touched. */
export function snapshot(folder) {
  return fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((file) => {
    const { mode, size, mtimeMs, ctimeMs } = fs.lstatSync(path.join(folder, file));
    return [file, mode, size, mtimeMs, ctimeMs];
  });
}

export async function outputOf({ executable, scenarios: [{ args, cwd, env }] }) {
  return (await execa(executable, args, { cwd, env })).stdout;
}

/** A temporary workspace with these files. Text that starts with "#!" is made executable. */
export function project(files, name = 'project') {
  const root = temporaryFolder();
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  const workspace = path.join(root, name);
  const at = (file) => path.resolve(workspace, file);
  const write = (more) => {
    for (const [file, content] of Object.entries<string | Buffer | object>(more)) {
      const bytes = typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content);
      fs.mkdirSync(path.dirname(at(file)), { recursive: true });
      fs.writeFileSync(at(file), bytes, { mode: String(bytes).startsWith('#!') ? 0o755 : 0o644 });
    }
  };
  fs.mkdirSync(workspace, { recursive: true });
  write(files);

  /** The build, still held. */
  const open = async (subject: string | string[] = '.', options = {}, signal?) => {
    const request = { workspace, paths: [subject].flat().map(at), ...options };
    const result = await build(request, await loadConfig(request.workspace), signal);
    onTestFinished(() => result.release());
    return result;
  };
  const built = async (...args: Parameters<typeof open>) => {
    const result = await open(...args);
    await result.release();
    return result;
  };
  /** What each program prints in its first scenario, by name. */
  const outputs = async (...args: Parameters<typeof open>) => {
    const { programs } = await built(...args);
    return Object.fromEntries(await Promise.all(programs.map(async (one) => [one.name, await outputOf(one)])));
  };
  const failure = (...args: Parameters<typeof open>) =>
    built(...args).then(
      () => Promise.reject(new Error('The build did not fail.')),
      (error) => (error instanceof UserError ? error.failure : Promise.reject(error)),
    );
  const sh = (script) => execa('sh', ['-ec', script], { cwd: workspace });

  /** Makes `cc` note the C files that it compiles. The result gives those since it was last called. */
  const watchCompiler = (extraFlags = '') => {
    const log = path.join(root, 'log/compiled');
    write({
      [log]: '',
      'ordeal.json': { allow: { paths: [path.dirname(log)] } },
      '../bin/cc': `#!/bin/sh\nfor word; do case $word in *.c) echo "$word" >>'${log}';; esac; done\nexec gcc ${extraFlags} "$@"\n`,
    });
    vi.stubEnv('PATH', `${at('../bin')}:${process.env.PATH}`);
    return () => {
      const names = fs.readFileSync(log, 'utf8').split('\n').filter(Boolean);
      fs.truncateSync(log);
      return [...new Set(names.map((file) => path.basename(file)))].sort();
    };
  };
  return { root, workspace, at, write, open, built, outputs, failure, sh, watchCompiler };
}
