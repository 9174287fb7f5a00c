import fs from 'node:fs';
import path from 'node:path';
import type { Replay } from './model';

/** The shell that gdb must be given in SHELL: it starts programs through it. */
export const GDB_SHELL = '/bin/sh';

const shellWord = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
const gdbWord = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '?')}"`;

/**
 * The gdb commands after which `run` starts a replay's program, with its folder, environment, arguments and input.
 * These go in a script in the replay's scratch folder, since gdb's own commands cannot quote every text. `outputFd` is
 * a descriptor of gdb's that gets the program's output.
 */
export function gdbSetup(replay: Replay, outputFd?: number): string[] {
  const script = path.join(replay.scratch, 'start-program.sh');
  const variables = Object.entries(replay.env).filter(([name]) => /^[A-Za-z_]\w*$/.test(name));
  const output = outputFd === undefined ? '' : ` >&${outputFd} 2>&1 ${outputFd}>&-`;
  const lines = [
    `cd ${shellWord(replay.cwd)} || exit`,
    ...variables.map(([name, value]) => `export ${name}=${shellWord(value)}`),
    `exec ${[replay.program, ...replay.args].map(shellWord).join(' ')} <${shellWord(replay.stdinFile)}${output}`,
  ];
  fs.writeFileSync(script, `${lines.join('\n')}\n`);
  return [
    'set startup-with-shell on',
    `set exec-wrapper ${GDB_SHELL} ${shellWord(script)}`,
    ...Object.entries(replay.sourceMap).map(([from, to]) => `set substitute-path ${gdbWord(from)} ${gdbWord(to)}`),
  ];
}
