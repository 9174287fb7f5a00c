// What `run` and `merge` do with a report: the format, the detail and the baseline.
import { type Command, Option } from 'commander';
import fs from 'node:fs';
import path from 'node:path';
import { readBaseline } from '../baseline-file';
import type { Report } from '../model';
import { applyBaseline, isWhole, makeBaseline } from '../report/baseline';
import { printableJson } from '../report/printable';
import type { Detail } from '../report/text-style';
import { counted } from '../report/words';
import { attempt } from '../user-files';
import { type Format, formatOption } from './options';
import { printReport, type Setting } from './print';

export interface OutputOptions {
  format: Format;
  quiet?: true;
  verbose?: true;
}

export interface ReportOptions extends OutputOptions {
  baseline?: string;
  writeBaseline?: string;
}

const WRITE_CURE = 'Name a file in a folder that you may write in.';

export function addOutputOptions(command: Command, quietHelp: string, verboseHelp: string): Command {
  return command
    .addOption(formatOption())
    .addOption(new Option('-q, --quiet', quietHelp).conflicts('verbose'))
    .option('-v, --verbose', verboseHelp);
}

export function detailOf({ quiet, verbose }: OutputOptions): Detail {
  return quiet ? 'quiet' : verbose ? 'verbose' : 'normal';
}

export function addReportOptions(command: Command): Command {
  return addOutputOptions(command, 'print findings only', "add the program's own output, and whole stacks")
    .option('--baseline <file>', 'fail only on findings that this file does not list')
    .addOption(
      new Option('--write-baseline <file>', 'accept every finding, and list them in this file').conflicts([
        'baseline',
        'shard',
      ]),
    );
}

function writeBaseline(report: Report, file: string): Report {
  const told = (told: Report, message: string): Report => ({
    ...told,
    notices: [...told.notices, { code: 'baseline', message }],
  });
  if (!isWhole(report)) return told(report, `${file} was not written, because not everything was tested.`);
  const baseline = makeBaseline(report);
  attempt(`write ${file}`, WRITE_CURE, () => fs.writeFileSync(file, printableJson(baseline)));
  return told(applyBaseline(report, baseline), `${file} now lists ${counted(baseline.findings.length, 'finding')}.`);
}

/** Checks the options' files at once, not after a long run, and gives the function that prints the report. */
export async function prepareReporting(options: ReportOptions): Promise<(report: Report, setting: Setting) => void> {
  const baseline = options.baseline === undefined ? undefined : await readBaseline(options.baseline);
  const target = options.writeBaseline;
  if (target !== undefined)
    attempt(`write ${target}`, WRITE_CURE, () => fs.accessSync(path.dirname(target), fs.constants.W_OK));
  return (report, setting) => {
    if (baseline) report = applyBaseline(report, baseline);
    if (target !== undefined) report = writeBaseline(report, target);
    printReport(report, options.format, { ...setting, detail: detailOf(options) });
  };
}
