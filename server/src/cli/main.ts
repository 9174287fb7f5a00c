import { Command, CommanderError } from 'commander';
import { version } from '../../../package.json';
import { requireSupportedPlatform } from '../platform';
import { errorReport } from '../report/verdict';
import { UserError } from '../user-error';
import { addDoctorCommand } from './doctor';
import { addLspCommand } from './lsp';
import { addMergeCommand } from './merge';
import { addMutateCommand } from './mutate';
import { requestedFormat } from './options';
import { printReport } from './print';
import { addReplayCommand } from './replay';
import { addRunCommand } from './run';

function failureOf(error: unknown): UserError {
  if (error instanceof UserError) return error;
  if (error instanceof CommanderError) {
    const cause = error.message.replace(/^error: /, '').replaceAll('\n', ' ');
    return new UserError(`${cause.replace(/(?<![.)])$/, '.')} Add --help to see the usage.`);
  }
  const output = error instanceof Error ? error.stack : String(error);
  return new UserError('Ordeal itself failed. This is a bug in Ordeal: report it with the text below.', { output });
}

async function main(words: string[]): Promise<void> {
  // Commander would mix the program's arguments with the paths.
  const dashes = words.indexOf('--');
  const own = dashes < 0 ? words : words.slice(0, dashes);
  const programArgs = dashes < 0 ? undefined : words.slice(dashes + 1);

  const ordeal = new Command('ordeal')
    .description('Makes each allocation, thread and libc call of a C program fail in turn, and reports what breaks.')
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .hook('preAction', () => requireSupportedPlatform());
  addRunCommand(ordeal, programArgs);
  addReplayCommand(ordeal);
  addMutateCommand(ordeal, programArgs);
  addMergeCommand(ordeal);
  addDoctorCommand(ordeal);
  addLspCommand(ordeal);

  try {
    await ordeal.parseAsync(own, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    if (error instanceof CommanderError && error.code === 'commander.help') process.exitCode = 2;
    else printReport(errorReport(failureOf(error).failure), requestedFormat(own));
  }
}

// A reader such as `head` may leave early; the exit status still stands.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return;
  process.stderr.write(`ordeal: error: The report could not be written: ${error.message}\n`);
  process.exitCode = 2;
});

void main(process.argv.slice(2));
