import { type Command, Option } from 'commander';
import { interruptible } from './interrupt';
import { type Format, formatOption, parseShard } from './options';
import { printReport } from './print';
import { ProgressDisplay } from './progress';
import { addRequestOptions, makeRequest, type RequestOptions } from './request';

interface RunOptions extends RequestOptions {
  format: Format;
  quiet?: true;
  verbose?: true;
}

async function run(paths: string[], options: RunOptions, programArgs: string[] | undefined): Promise<void> {
  const request = await makeRequest(paths, options, programArgs);
  const { torture } = await import('../torture');
  const display = options.quiet ? undefined : new ProgressDisplay(process.stderr);
  const report = await interruptible((signal) =>
    torture(request, { signal, onFinding: display?.onFinding, onProgress: display?.onProgress }),
  ).finally(() => display?.stop());
  const detail = options.quiet ? 'quiet' : options.verbose ? 'verbose' : 'normal';
  printReport(report, { format: options.format, detail, workspace: request.workspace });
}

export function addRunCommand(ordeal: Command, programArgs: string[] | undefined): void {
  addRequestOptions(ordeal.command('run').description('build a program, and make its calls fail in turn'))
    .option('--shard <i/n>', 'one share of the points, for a CI matrix', parseShard)
    .addOption(formatOption())
    .addOption(new Option('-q, --quiet', 'print findings only').conflicts('verbose'))
    .option('-v, --verbose', "add the program's own output, and every stack")
    .action((paths: string[], options: RunOptions) => run(paths, options, programArgs));
}
