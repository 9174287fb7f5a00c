import fs from 'node:fs';
import path from 'node:path';
import type { Replay } from './model';

export const shellWord = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/**
 * Writes a shell script that turns into a replay's program, with its folder, environment, arguments and input, and
 * gives its path. `outputFd` is an inherited descriptor that gets the program's output.
 */
export function writeStartScript(replay: Replay, outputFd?: number): string {
  const script = path.join(replay.scratch, 'start-program.sh');
  const variables = Object.entries(replay.env).filter(([name]) => /^[A-Za-z_]\w*$/.test(name));
  const output = outputFd === undefined ? '' : ` >&${outputFd} 2>&1 ${outputFd}>&-`;
  const lines = [
    `cd ${shellWord(replay.cwd)} || exit`,
    ...variables.map(([name, value]) => `export ${name}=${shellWord(value)}`),
    `exec ${[replay.program, ...replay.args].map(shellWord).join(' ')} <${shellWord(replay.stdinFile)}${output}`,
  ];
  fs.writeFileSync(script, `${lines.join('\n')}\n`);
  return script;
}
