// How each debugger is started on a finding's run, behind the confinement.
import path from 'node:path';
import { GDB_SHELL } from '../../server/src/gdb';
import type { DebugRun } from '../../server/src/lsp/protocol';
import { shellWord } from '../../server/src/start-script';
import { UserError } from '../../server/src/user-error';

export const DEBUG_TYPE = 'ordeal';

export interface Installed {
  gdb?: { command: string; speaksDap: boolean };
  cpptools: boolean;
  /** The folder of the CodeLLDB extension. */
  codeLldb?: string;
}

export interface Launch {
  /** The command of an adapter that Ordeal starts. Without one, the configuration's type is another extension's. */
  adapter?: string[];
  configuration: { type: string } & Record<string, unknown>;
}

function confined({ confinement, scratch }: DebugRun, command: string[]): string[] {
  return [...confinement, '/usr/bin/env', `SHELL=${GDB_SHELL}`, `TMPDIR=${scratch}`, ...command];
}

function gdbCommand(gdb: string, run: DebugRun, interpreter: 'dap' | 'mi'): string[] {
  const setUp = ['set debuginfod enabled off', ...run.gdbCommands].flatMap((line) => ['-iex', line]);
  return confined(run, [gdb, '-quiet', `--interpreter=${interpreter}`, ...setUp]);
}

function gdbLaunch(gdb: string, run: DebugRun): Launch {
  return { adapter: gdbCommand(gdb, run, 'dap'), configuration: { type: DEBUG_TYPE, program: run.program } };
}

/** cpptools adds its own command for gdb as a last word, which the shell takes for its name and does not run. */
function cpptoolsLaunch(gdb: string, run: DebugRun): Launch {
  const pipeTransport = {
    pipeProgram: GDB_SHELL,
    pipeArgs: ['-c', 'eval "$ORDEAL_GDB"'],
    pipeCmd: ['-c'],
    pipeEnv: { ORDEAL_GDB: `exec ${gdbCommand(gdb, run, 'mi').map(shellWord).join(' ')}` },
    pipeCwd: run.scratch,
    debuggerPath: 'gdb',
  };
  return { configuration: { type: 'cppdbg', MIMode: 'gdb', program: run.program, cwd: run.cwd, pipeTransport } };
}

/** CodeLLDB's extension would start its adapter unconfined, so Ordeal starts that adapter itself. */
function codeLldbLaunch(folder: string, run: DebugRun): Launch {
  const { program, args, cwd, env, stdinFile, sourceMap } = run;
  return {
    adapter: confined(run, [path.join(folder, 'adapter/codelldb')]),
    configuration: {
      type: DEBUG_TYPE,
      program,
      args,
      cwd,
      env,
      sourceMap,
      stdio: [stdinFile, null, null],
      terminal: 'console',
    },
  };
}

export function chooseDebugger({ gdb, cpptools, codeLldb }: Installed): (run: DebugRun) => Launch {
  if (gdb?.speaksDap) return (run) => gdbLaunch(gdb.command, run);
  if (gdb && cpptools) return (run) => cpptoolsLaunch(gdb.command, run);
  if (codeLldb) return (run) => codeLldbLaunch(codeLldb, run);
  throw new UserError(
    gdb
      ? 'This gdb cannot speak to VS Code by itself. Install gdb 14 or later with Python support, or the C/C++ or CodeLLDB extension.'
      : 'No debugger was found. Install gdb 14 or later, or the CodeLLDB extension.',
  );
}
