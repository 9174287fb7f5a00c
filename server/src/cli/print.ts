// Puts a report on the right stream, and sets the exit status.
import fs from 'node:fs';
import path from 'node:path';
import type { Report } from '../model';
import { printableJson } from '../report/printable';
import { renderText } from '../report/text';
import type { Detail, TextStyle } from '../report/text-style';
import { EXIT_STATUS } from '../report/verdict';
import type { Format } from './options';

export interface PrintOptions {
  format: Format;
  detail?: Detail;
  /** Without it, the text report shows no source lines and no way to replay. */
  workspace?: string;
}

function sourceLines(file: string): string[] {
  try {
    return new TextDecoder().decode(fs.readFileSync(file)).split(/\r\n?|\n/);
  } catch {
    return []; // The report stands without its excerpts.
  }
}

export function textStyle(stream: NodeJS.WriteStream, { detail, workspace }: Omit<PrintOptions, 'format'>): TextStyle {
  const sources = new Map<string, string[]>();
  return {
    colour: stream.isTTY === true && stream.hasColors(),
    detail: detail ?? 'normal',
    replayable: workspace !== undefined,
    // Terminals and editors open paths from the current folder.
    displayPath: (file) => (workspace === undefined ? file : path.relative('.', path.resolve(workspace, file)) || '.'),
    sourceLine({ file, line }) {
      if (workspace === undefined || line < 1) return undefined;
      if (!sources.has(file)) sources.set(file, sourceLines(path.resolve(workspace, file)));
      return sources.get(file)?.[line - 1];
    },
  };
}

export function printReport(report: Report, options: PrintOptions): void {
  process.exitCode = EXIT_STATUS[report.verdict];
  if (options.format === 'text') {
    const stream = report.verdict === 'error' ? process.stderr : process.stdout;
    stream.write(renderText(report, textStyle(stream, options)));
    return;
  }
  process.stdout.write(printableJson(report));
}
