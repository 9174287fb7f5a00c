// How much longer than bare Node `ordeal run` takes on a tiny program, with a warm cache: node bench/start.mjs
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { manifest, root, temporaryFolder } from '../scripts/lib/project.mjs';
import { race } from './lib/measure.mjs';

const [ROUNDS, GOAL_MS] = [21, 100];
const cli = path.join(root, manifest.bin.ordeal);
const scratch = temporaryFolder();
const cwd = path.join(scratch, 'workspace');
const env = { ...process.env, XDG_CACHE_HOME: path.join(scratch, 'cache') };
fs.mkdirSync(cwd);
fs.writeFileSync(path.join(scratch, 'empty.js'), '');
fs.writeFileSync(path.join(cwd, 'clean.c'), '#include <stdlib.h>\nint main(void) { free(malloc(1)); }\n');
fs.writeFileSync(path.join(cwd, 'leaky.c'), '#include <stdlib.h>\nint main(void) { return !malloc(1); }\n');

const commands = [
  { name: 'bare Node', args: [path.join(scratch, 'empty.js')], status: 0 },
  { name: 'ordeal --version', args: [cli, '--version'], status: 0 },
  { name: 'ordeal run, clean', args: [cli, 'run', 'clean.c'], status: 0 },
  { name: 'ordeal run, one leak', args: [cli, 'run', 'leaky.c'], status: 1 },
];

const timing =
  ({ name, args, status }) =>
  () => {
    const start = performance.now();
    const result = spawnSync(process.execPath, args, { cwd, env });
    if (result.status !== status) throw new Error(`${name} exited with ${result.status}: ${result.stderr}`);
    return performance.now() - start;
  };

const medians = race(commands.map(timing), ROUNDS);
const [bare] = medians;
for (const [index, ms] of medians.entries())
  console.log(
    `${commands[index].name}: ${ms.toFixed(0)} ms, +${(ms - bare).toFixed(0)} ms, ${(ms / bare).toFixed(2)}x`,
  );
if (Math.max(...medians) - bare > GOAL_MS) process.exitCode = 1;
