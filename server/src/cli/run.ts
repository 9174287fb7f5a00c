import type { Command } from 'commander';
import { everyFinding } from '../report/baseline';
import { interruptible } from './interrupt';
import { parseShard } from './options';
import { ProgressDisplay } from './progress';
import { rememberRequest } from './remembered';
import { addReportOptions, prepareReporting, type ReportOptions } from './reporting';
import { addRequestOptions, makeRequest, type RequestOptions } from './request';

type RunOptions = RequestOptions & ReportOptions;

async function run(paths: string[], options: RunOptions, programArgs: string[] | undefined): Promise<void> {
  const print = await prepareReporting(options);
  const ignoreBaseline = (options.baseline ?? options.writeBaseline) !== undefined;
  const request = { ...(await makeRequest(paths, options, programArgs)), ignoreBaseline };
  const { torture } = await import('../torture');
  const display = options.quiet ? undefined : new ProgressDisplay(process.stderr);
  const report = await interruptible((signal) =>
    torture(request, { signal, onFinding: display?.onFinding, onProgress: display?.onProgress }),
  ).finally(() => display?.stop());
  const ids = everyFinding(report).map(({ id }) => id);
  print(report, { workspace: request.workspace, replayable: rememberRequest(request, ids) });
}

export function addRunCommand(ordeal: Command, programArgs: string[] | undefined): void {
  const command = ordeal.command('run').description('build a program, and make its calls fail in turn');
  addRequestOptions(command).option('--shard <i/n>', 'one share of the points, for a CI matrix', parseShard);
  addReportOptions(command).action((paths: string[], options: RunOptions) => run(paths, options, programArgs));
}
