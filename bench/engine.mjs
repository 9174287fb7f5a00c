// What the engine costs beside restarting, Valgrind and AddressSanitizer, and how it grows: node bench/engine.mjs [PART...]
import { execaSync } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from '../scripts/lib/project.mjs';
import { compile, ordeal, programs, race, restartLoop, tell, timed, workspaceOf } from './lib/measure.mjs';

const EVERY_ALLOCATION = ['--exhaustive', '--fail=alloc', '.'];
/** These programs start no thread, so nothing fails. */
const NO_FAILURE = ['--fail=thread', '.'];
/** Prints the resident size of the largest process below it, in KiB. */
const PEAK = ['/usr/bin/time', '--quiet', '--format=%M'];

const open = (name) => workspaceOf(path.join(programs, `${name}.c`));
const peakOf = ({ stderr }) => Number(stderr.split('\n').at(-1)) / 1024;

function replay() {
  for (const name of ['threads', 'journal']) {
    const cwd = open(name);
    const loop = restartLoop(cwd);
    const ours = () => {
      const { points, timings } = ordeal(cwd, EVERY_ALLOCATION);
      if (points.tried !== loop.points) throw new Error(`${name}: ${points.tried} of ${loop.points} points`);
      return timings.runMs;
    };
    tell(`${name}, ${loop.points} replays, beside a bare restart loop`, ...race([ours, loop.run]), { goal: 1.5 });
  }
}

function plain() {
  for (const [name, ...args] of [
    ['words', '1000000'],
    ['words', '10000'],
    ['matrix'],
    ['churn'],
    ['pool', '100000', '20'],
  ]) {
    const cwd = open(name);
    const [bare, sanitized] = [compile(cwd, ['-DTELL_VALGRIND']), compile(cwd, ['-fsanitize=address'])];
    const [ours, valgrind, asan] = race(
      [
        () => ordeal(cwd, [...NO_FAILURE, '--', ...args]).plainRuns[0].ms,
        () => timed('valgrind', ['--leak-check=full', bare, ...args]),
        () => timed(sanitized, args),
      ],
      3,
    );
    const title = [name, ...args].join(' ');
    tell(`${title}, plain run beside Valgrind`, ours, valgrind, { goal: 0.2 });
    // AddressSanitizer sees nothing inside a pool.
    if (name !== 'pool') tell(`${title}, plain run beside AddressSanitizer`, ours, asan);
    // Of the whole command only the largest process is told, which for a small program is Node.
    if (args[0] !== '1000000' && name !== 'churn') continue;
    const peaks = [
      ordeal(cwd, [...NO_FAILURE, '--', ...args], PEAK),
      execaSync(PEAK[0], [...PEAK.slice(1), sanitized, ...args]),
    ];
    tell(`${title}, memory beside AddressSanitizer`, ...peaks.map(peakOf), { goal: 1, unit: 'MiB' });
  }
}

function growth() {
  const cwd = open('words');
  const [large, small] = ['1000000', '100000'].map((count) => ({
    essential: () => ordeal(cwd, ['--budget=0', '.', '--', count]).timings.runMs,
    peak: peakOf(ordeal(cwd, ['--budget=2', '.', '--', count], PEAK)),
  }));
  tell('10 times the allocations, time outside the budget', ...race([large.essential, small.essential], 3), {
    goal: 12,
  });
  tell('10 times the allocations, largest process', large.peak, small.peak, { goal: 12, unit: 'MiB' });
  const bare = compile(cwd, []);
  tell(
    '10 times the allocations, the bare program',
    ...race(['1000000', '100000'].map((count) => () => timed(bare, [count]))),
  );
  const sweep = (args) => () => ordeal(cwd, [...EVERY_ALLOCATION, '--', '10000', ...args]).timings.runMs;
  tell('10,000 runs, most of which leak, beside clean ones', ...race([sweep(['leak']), sweep([])], 3));
}

function findings() {
  const leaking = (count) => {
    const cwd = temporaryFolder();
    const names = Array.from({ length: count }, (_, index) => `leak${index}`);
    const bodies = names.map(
      (name) => `static void ${name}(void) { char *a = malloc(8), *b = malloc(8); if (b) free(a), free(b); }`,
    );
    const main = `int main(void) { ${names.map((name) => `${name}();\n`).join('')} }`;
    fs.writeFileSync(path.join(cwd, 'leaks.c'), ['#include <stdlib.h>', ...bodies, main].join('\n'));
    return () => {
      const report = ordeal(cwd, []);
      if (report.findings.length !== count) throw new Error(`${report.findings.length} of ${count} findings`);
      return report.timings.runMs;
    };
  };
  tell('500 findings in one file, beside 50', ...race([leaking(500), leaking(50)], 3), { goal: 12 });
}

const PARTS = { replay, plain, growth, findings };
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) PARTS[name]();
