// What the engine's benchmarks share.
import { execaSync } from 'execa';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { manifest, root, temporaryFolder } from '../../scripts/lib/project.mjs';

export const programs = path.join(root, 'bench/programs');
const cli = path.join(root, manifest.bin.ordeal);
process.setMaxListeners(0);
const tools = temporaryFolder();
const env = { XDG_CACHE_HOME: path.join(tools, 'cache') };

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Times the contestants in turn, so that a busy moment slows them all alike. Each returns its milliseconds. */
export function race(contestants, rounds = 5) {
  const times = Array.from({ length: rounds }, (_, round) => contestants.map((run) => run(round)));
  return contestants.map((_, index) => median(times.map((round) => round[index])));
}

/** Prints a ratio, and fails the benchmark if it is over its goal. */
export function tell(name, ours, theirs, { goal = Infinity, unit = 'ms' } = {}) {
  const ratio = ours / theirs;
  const verdict = goal === Infinity ? '' : ` (goal ${goal}${ratio > goal ? ', MISSED' : ''})`;
  console.log(`${name}: ${ours.toFixed(0)} against ${theirs.toFixed(0)} ${unit}, ${ratio.toPrecision(2)}x${verdict}`);
  if (!(ratio <= goal)) process.exitCode = 1;
}

/** A temporary copy of a C file or of a folder of them. */
export function workspaceOf(source) {
  const cwd = temporaryFolder();
  fs.cpSync(source, source.endsWith('.c') ? path.join(cwd, path.basename(source)) : cwd, { recursive: true });
  return cwd;
}

export function compile(cwd, flags) {
  const output = path.join(temporaryFolder(), 'program');
  const sources = fs.readdirSync(cwd).filter((name) => name.endsWith('.c'));
  execaSync('gcc', ['-g', '-O0', '-w', ...sources, ...flags, '-o', output, '-pthread', '-lm'], { cwd });
  return output;
}

export const timed = (command, args, options) =>
  execaSync(command, args, { stdio: 'ignore', reject: false, ...options }).durationMs;

/** The JSON report, and the whole command's time. `prefix` is a command to run it under. */
export function command(cwd, args, prefix = []) {
  const [program, ...words] = [...prefix, process.execPath, cli, ...args];
  const { stdout, stderr, durationMs } = execaSync(program, words, { cwd, env, reject: false });
  return { ...JSON.parse(stdout), stderr, wholeMs: durationMs };
}

export function ordeal(cwd, args, prefix) {
  const report = command(cwd, ['run', '--format=json', ...args], prefix);
  if (report.verdict === 'clean' || report.verdict === 'findings') return report;
  throw new Error(`${args.join(' ')}: ${JSON.stringify(report)}`);
}

/** Restarts the program once for each allocation, on every processor. */
export function restartLoop(cwd, flags = []) {
  const driver = path.join(tools, 'restart');
  execaSync('gcc', ['-O2', path.join(programs, 'restart.c'), '-o', driver]);
  const wraps = [path.join(programs, 'fail-nth.c'), '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc'];
  const program = compile(cwd, [...wraps, ...flags]);
  const counting = { cwd: temporaryFolder(), env: { FAIL_AT: '0' }, stdio: ['ignore', 'ignore', 'ignore', 'pipe'] };
  const points = Number(execaSync(program, counting).stdio[3]);
  const words = [String(points), String(os.availableParallelism()), program];
  return { points, run: () => timed(driver, words, { cwd: temporaryFolder(), reject: true }) };
}
