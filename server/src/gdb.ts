import type { Replay } from './model';
import { shellWord, writeStartScript } from './start-script';

/** The shell that gdb must be given in SHELL: it starts programs through it. */
export const GDB_SHELL = '/bin/sh';

const gdbWord = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '?')}"`;

/**
 * The gdb commands after which `run` starts a replay's program. A script starts it, since gdb's own commands cannot
 * quote every argument and variable. `outputFd` is a descriptor of gdb's that gets the program's output.
 */
export function gdbSetup(replay: Replay, outputFd?: number): string[] {
  return [
    'set startup-with-shell on',
    `set exec-wrapper ${GDB_SHELL} ${shellWord(writeStartScript(replay, outputFd))}`,
    ...Object.entries(replay.sourceMap).map(([from, to]) => `set substitute-path ${gdbWord(from)} ${gdbWord(to)}`),
  ];
}
