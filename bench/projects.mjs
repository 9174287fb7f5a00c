// Ordeal beside other ways of failing allocations: node bench/projects.mjs [--funcheck FILE] [--torturette FILE]
// [--rounds N] [FOLDER...]
// Each folder holds the loose C files of one program that takes no arguments. The other tools run it unconfined.
import path from 'node:path';
import { parseArgs } from 'node:util';
import { compile, ordeal, programs, race, restartLoop, tell, timed, workspaceOf } from './lib/measure.mjs';

const { values: peers, positionals } = parseArgs({
  allowPositionals: true,
  options: { funcheck: { type: 'string' }, torturette: { type: 'string' }, rounds: { type: 'string', default: '3' } },
});
/** A peer that is stopped here has taken at least this long. */
const GIVE_UP = ['-s', 'KILL', '20'];
const TWICE_AS_FAST = { goal: 0.5 };

for (const source of positionals.length > 0 ? positionals : [path.join(programs, 'words.c')]) {
  const cwd = workspaceOf(source);
  const [loop, bare] = [restartLoop(cwd, ['-fsanitize=address']), compile(cwd, [])];
  const ours = (args) => () => ordeal(cwd, [...args, '.']).wholeMs;
  const peer = (name, flags) => () =>
    peers[name] ? timed('timeout', [...GIVE_UP, path.resolve(peers[name]), ...flags, bare], { cwd }) : NaN;
  const { points } = ordeal(cwd, ['--exhaustive', '--fail=alloc', '.']);
  const [exhaustive, essential, byDefault, sanitized, torturette, funcheck] = race(
    [
      ours(['--exhaustive', '--fail=alloc']),
      ours(['--budget=0', '--fail=alloc']),
      ours([]),
      loop.run,
      peer('torturette', []),
      peer('funcheck', ['-a']),
    ],
    Number(peers.rounds),
  );
  const name = path.basename(source);
  console.log(
    `${name}: ${points.tried} points, ${loop.points} in the loop; the default run takes ${byDefault.toFixed(0)} ms`,
  );
  tell(`${name}, every point, beside the loop under AddressSanitizer`, exhaustive, sanitized, TWICE_AS_FAST);
  if (peers.torturette) tell(`${name}, every point, beside Torturette`, exhaustive, torturette, TWICE_AS_FAST);
  if (peers.funcheck) tell(`${name}, essential points, beside funcheck`, essential, funcheck, TWICE_AS_FAST);
}
