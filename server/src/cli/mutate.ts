import type { Command } from 'commander';
import { MUTATION_EXIT_STATUS } from '../mutate/score';
import { renderMutationSarif } from '../report/mutation-sarif';
import { renderMutationText } from '../report/mutation-text';
import { counted } from '../report/words';
import { interruptible } from './interrupt';
import { numberParser } from './options';
import { print } from './print';
import { ProgressDisplay } from './progress';
import { addOutputOptions, detailOf, type OutputOptions } from './reporting';
import { addRequestOptions, makeRequest, type RequestOptions } from './request';

type MutateOptions = RequestOptions & OutputOptions & { minScore?: number };

const parseScore = numberParser('a percentage, from 0 to 100', (n) => n <= 100);

async function run(paths: string[], options: MutateOptions, programArgs: string[] | undefined): Promise<void> {
  const request = { ...(await makeRequest(paths, options, programArgs)), minScore: options.minScore };
  const { mutate } = await import('../mutate/mutate');
  const display = options.quiet ? undefined : new ProgressDisplay(process.stderr);
  const report = await interruptible((signal) =>
    mutate(request, {
      signal,
      onProgress: ({ phase, done, total }) =>
        display?.show(phase === 'planting' ? `tested ${done} of ${counted(total, 'mutant')}` : phase, done, total),
    }),
  ).finally(() => display?.stop());
  process.exitCode = MUTATION_EXIT_STATUS[report.verdict];
  const renderers = { text: renderMutationText, sarif: renderMutationSarif };
  print(report, renderers, options.format, { workspace: request.workspace, detail: detailOf(options) });
}

export function addMutateCommand(ordeal: Command, programArgs: string[] | undefined): void {
  const command = ordeal.command('mutate').description('plant bugs, one at a time, and see whether they are noticed');
  addRequestOptions(command).option('--min-score <percent>', 'exit with 1 if fewer mutants are killed', parseScore);
  addOutputOptions(command, 'print the survivors and the score only', 'add the mutants that were not tested').action(
    (paths: string[], options: MutateOptions) => run(paths, options, programArgs),
  );
}
