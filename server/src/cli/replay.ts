import type { Command } from 'commander';
import type { Readable } from 'node:stream';
import { findTool } from '../build/compilers';
import { GDB_SHELL, gdbSetup } from '../gdb';
import type { Replay } from '../model';
import { printableOutput } from '../report/printable';
import { findingLines } from '../report/text-finding';
import { EXIT_STATUS, verdictOf } from '../report/verdict';
import { writeStartScript } from '../start-script';
import { UserError } from '../user-error';
import { interruptible } from './interrupt';
import { noConfineOption } from './options';
import { textStyle } from './print';
import { recallRequest } from './remembered';

const DEFAULT_HANG_SECONDS = 5;
const PROGRAM_OUTPUT_FD = 3;

function relay(from: Readable, to: NodeJS.WriteStream): void {
  let last = '\n';
  from.setEncoding('utf8');
  from.on('data', (text: string) => to.write((last = printableOutput(text))));
  from.on('end', () => last.endsWith('\n') || to.write('\n'));
}

/** Runs the program to its end, and says how it ended. */
async function runProgram(replay: Replay, hangSeconds: number, signal: AbortSignal): Promise<string> {
  const { execa } = await import('execa');
  const [command, ...args] = [...replay.confinement, '/bin/sh', writeStartScript(replay)];
  const running = execa(command, args, {
    stdin: 'ignore',
    buffer: false,
    reject: false,
    cancelSignal: signal,
    timeout: replay.finding.kind === 'hang' ? hangSeconds * 1000 + 1 : undefined,
  });
  relay(running.stdout, process.stdout);
  relay(running.stderr, process.stderr);
  const result = await running;
  if (result.timedOut) return `was stopped after ${hangSeconds} s`;
  if (signal.aborted) return 'was interrupted';
  return result.signal ? `was killed by ${result.signal}` : `ended with status ${result.exitCode}`;
}

async function runDebugger(replay: Replay): Promise<void> {
  const { execa } = await import('execa');
  const commands = [...gdbSetup(replay, PROGRAM_OUTPUT_FD), 'run'].flatMap((command) => ['-ex', command]);
  const offline = ['-iex', 'set debuginfod enabled off'];
  const [command, ...args] = [...replay.confinement, 'gdb', '-quiet', ...offline, ...commands, replay.program];
  const running = execa(command, args, {
    stdio: ['inherit', 'inherit', 'inherit', 'pipe'],
    env: { SHELL: GDB_SHELL, TMPDIR: replay.scratch },
    cwd: replay.scratch,
    buffer: false,
    reject: false,
  });
  // On gdb's own stream it could land in the middle of a line.
  relay(running.stdio[PROGRAM_OUTPUT_FD], process.stderr);
  // Ctrl-C is meant for gdb.
  const ignore = (): void => {};
  process.on('SIGINT', ignore);
  await running;
  process.off('SIGINT', ignore);
}

async function replayFinding(id: string, { debug, confine }: { debug?: true; confine: boolean }): Promise<void> {
  const request = recallRequest(id);
  if (!request)
    throw new UserError(`No recent run on this machine found ${id}. Find it with ordeal run, then give its id again.`);
  if (debug && !findTool('gdb')) throw new UserError('--debug needs gdb, which is not on PATH. Install it.');
  const { prepareReplay } = await import('../torture');
  // Running unconfined takes the flag each time.
  const again = { ...request, unconfined: !confine, ignoreBaseline: true };
  const replay = await interruptible((signal) =>
    prepareReplay(again, id, { stopAtFailure: debug === true, signal }).catch((error: unknown) => {
      throw signal.aborted ? new UserError('The replay was cancelled.') : error;
    }),
  );
  try {
    const style = textStyle(process.stdout, { workspace: request.workspace });
    process.stdout.write(`${findingLines(style, replay.finding, false).join('\n')}\n\n`);
    if (debug) await runDebugger(replay);
    else {
      const seconds = request.timeoutSeconds ?? DEFAULT_HANG_SECONDS;
      const ending = await interruptible((signal) => runProgram(replay, seconds, signal));
      process.stderr.write(`ordeal: the program ${ending}\n`);
    }
    process.exitCode = EXIT_STATUS[verdictOf([replay.finding], false)];
  } finally {
    await replay.dispose();
  }
}

export function addReplayCommand(ordeal: Command): void {
  ordeal
    .command('replay')
    .description("run one finding again, with the program's output or under gdb")
    .argument('<ID>', 'the id that ordeal run gave the finding')
    .option('--debug', 'start gdb, stopped at the failing call')
    .addOption(noConfineOption())
    .action(replayFinding);
}
