// Puts a report on the right stream, and sets the exit status.
import fs from 'node:fs';
import path from 'node:path';
import type { Report } from '../model';
import { printableJson } from '../report/printable';
import { renderSarif, type SourceRoot } from '../report/sarif';
import { renderText } from '../report/text';
import type { Detail, TextStyle } from '../report/text-style';
import { EXIT_STATUS } from '../report/verdict';
import { nearestFolderWith } from '../user-files';
import type { Format } from './options';

export interface Setting {
  detail?: Detail;
  /** Without it, paths are left as they are and no source line is shown. */
  workspace?: string;
  replayable?: boolean;
}

function sourceLines(file: string): string[] {
  try {
    return new TextDecoder().decode(fs.readFileSync(file)).split(/\r\n?|\n/);
  } catch {
    return []; // The report stands without its excerpts.
  }
}

export function textStyle(stream: NodeJS.WriteStream, { detail, workspace, replayable }: Setting): TextStyle {
  const sources = new Map<string, string[]>();
  return {
    colour: stream.isTTY === true && stream.hasColors(),
    detail: detail ?? 'normal',
    replayable: replayable ?? false,
    // Terminals and editors open paths from the current folder.
    displayPath(file) {
      if (workspace === undefined) return file;
      const absolute = path.resolve(workspace, file);
      const relative = path.relative('.', absolute) || '.';
      return relative.startsWith('../') && absolute.length < relative.length ? absolute : relative;
    },
    sourceLine({ file, line }) {
      if (workspace === undefined || line < 1) return undefined;
      if (!sources.has(file)) sources.set(file, sourceLines(path.resolve(workspace, file)));
      return sources.get(file)?.[line - 1];
    },
  };
}

/** Code-scanning services look for paths from the repository's root. */
function sourceRoot(workspace: string): SourceRoot {
  const folder = nearestFolderWith('.git', workspace) ?? workspace;
  return { folder, workspace: path.relative(folder, workspace) };
}

interface Renderers<R> {
  text: (report: R, style: TextStyle) => string;
  sarif: (report: R, root?: SourceRoot) => unknown;
}

export function print<R extends { verdict: string }>(
  report: R,
  render: Renderers<R>,
  format: Format,
  setting: Setting,
): void {
  const { workspace } = setting;
  const root = format === 'sarif' && workspace !== undefined ? sourceRoot(workspace) : undefined;
  if (format !== 'text') process.stdout.write(printableJson(format === 'json' ? report : render.sarif(report, root)));
  // Standard output is usually on its way to a file, where the cause of an error would go unseen.
  const stream = report.verdict === 'error' ? process.stderr : format === 'text' && process.stdout;
  if (stream) stream.write(render.text(report, textStyle(stream, setting)));
}

export function printReport(report: Report, format: Format, setting: Setting = {}): void {
  process.exitCode = EXIT_STATUS[report.verdict];
  print(report, { text: renderText, sarif: renderSarif }, format, setting);
}
