import type { Command } from 'commander';
import fs from 'node:fs';
import path from 'node:path';
import { mergeReports, type NamedReport } from '../report/merge';
import { attempt, readJsonFile } from '../user-files';
import { addReportOptions, prepareReporting, type ReportOptions } from './reporting';

type MergeOptions = ReportOptions & { workspace?: string };

async function merge([first, ...rest]: [string, ...string[]], options: MergeOptions): Promise<void> {
  const print = await prepareReporting(options);
  const { workspace } = options;
  if (workspace !== undefined)
    attempt(`read ${workspace}`, 'Name the folder that the shards tortured.', () => fs.readdirSync(workspace));
  const { reportSchema } = await import('../report/schemas');
  const read = (name: string): NamedReport => ({
    name,
    report: readJsonFile(name, 'report', reportSchema, 'Make it with ordeal run --format json --shard I/N.'),
  });
  print(mergeReports([read(first), ...rest.map(read)]), { workspace: workspace && path.resolve(workspace) });
}

export function addMergeCommand(ordeal: Command): void {
  const command = ordeal
    .command('merge')
    .description('join the JSON reports of shards')
    .argument('<REPORT...>', 'one report for each shard')
    .option('--workspace <folder>', 'the folder that was tortured, for source lines and paths');
  addReportOptions(command).action(merge);
}
