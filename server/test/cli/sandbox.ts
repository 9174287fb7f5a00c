import { execa } from 'execa';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';

export const PROJECT = path.join(__dirname, '../../..');
export const CLI = path.join(PROJECT, 'dist/cli.js');

export const CLEAN = `#include <stdlib.h>
int main(void) {
    free(malloc(1));
    return 0;
}
`;

/** Loses `first`, on line 4, when the allocation on line 6 fails. */
export const LEAKY = `#include <stdio.h>
#include <stdlib.h>
static int work(void) {
    char *first = malloc(16);
    if (!first) return 1;
    char *second = malloc(32);
    if (!second) return puts("no second") < 0 ? 3 : 2;
    free(second);
    free(first);
    return 0;
}
int main(void) { return work(); }
`;

/** A temporary workspace with these files, a cache of its own, and the command line to run in it. */
export function sandbox(files: Record<string, string | Buffer> = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'ordeal-test-')));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  const workspace = path.join(root, 'my projé');
  fs.mkdirSync(workspace);
  const write = (name, content) => {
    fs.mkdirSync(path.dirname(path.join(workspace, name)), { recursive: true });
    fs.writeFileSync(path.join(workspace, name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  const inside = execa({ cwd: workspace, env: { XDG_CACHE_HOME: path.join(root, 'cache') }, reject: false });
  const ordeal = (args, options = {}) => inside(process.execPath, [CLI, ...args], { input: '', ...options });
  const json = async (args, options = {}) =>
    JSON.parse((await ordeal(args.toSpliced(1, 0, '--format=json'), options)).stdout);
  return { root, workspace, write, inside, ordeal, json };
}
