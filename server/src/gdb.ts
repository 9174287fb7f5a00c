import { asset } from './assets';
import type { Replay } from './model';
import { shellWord, writeStartScript } from './start-script';

/** The shell that gdb must be given in SHELL: it starts programs through it. */
export const GDB_SHELL = '/bin/sh';

const HANG_PAUSE_SECONDS = 2;

const gdbWord = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '?')}"`;

/**
 * The gdb commands after which `run` starts a replay's program. A script starts it, since gdb's own commands cannot
 * quote every argument and variable. `outputFd` is a descriptor of gdb's that gets the program's output.
 */
export function gdbSetup(replay: Replay, outputFd?: number): string[] {
  const { finding, forks } = replay;
  const { file, line } = finding.location;
  const stopsBeforeHang = Number(finding.triggers.length > 0);
  return [
    'set startup-with-shell on',
    `set exec-wrapper ${GDB_SHELL} ${shellWord(writeStartScript(replay, outputFd))}`,
    ...Object.entries(replay.sourceMap).map(([from, to]) => `set substitute-path ${gdbWord(from)} ${gdbWord(to)}`),
    `source ${asset('ordeal.py')}`,
    ...(forks.length > 0 ? [`python ordeal_follow_forks([${forks.join()}])`] : []),
    // Nothing in the run marks the moment at which a pointer is kept.
    ...(finding.kind === 'stash' ? [`python ordeal_stop_at(${JSON.stringify(file)}, ${line})`] : []),
    ...(finding.kind === 'hang' ? [`python ordeal_pause_after(${HANG_PAUSE_SECONDS}, ${stopsBeforeHang})`] : []),
  ];
}
