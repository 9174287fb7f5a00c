import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { join } from 'shlex';
import type { Location, Problem } from '../model';
import { UserError } from '../user-error';
import { statOf, unique } from './files';
import type { Site } from './site';
import type { ToolResult } from './toolbox';

export interface Complaint {
  tool: 'compiler' | 'linker' | 'build system';
  message: string;
  file?: string;
  line?: number;
  byteColumn?: number;
}

const MAX_PROBLEMS = 50;
const MAX_OUTPUT = 8000;
const LINKER = String.raw`(?:\S*\bld(?:\.\w+)?: )`;
const LINK_FAULT = String.raw`(?<message>(?:undefined reference to|multiple definition of) [^;]*)`;
const FORMS: [Complaint['tool'], RegExp][] = [
  ['build system', /^(?<file>.*meson\.build):(?<line>\d+):\d+: ERROR: (?<message>.*)/],
  ['build system', /^(?<file>.+?):(?<line>\d+): \*\*\* (?<message>.*?)(?: {2}Stop\.)?$/],
  ['build system', /^CMake Error at (?<file>.+?):(?<line>\d+)(?: \(\w+\))?: ?(?<message>.*)/],
  ['build system', /^g?make(?:\[\d+\])?: \*\*\* (?<message>No rule to make .*?)(?: {2}Stop\.)?$/],
  ['compiler', /^(?<file>.+?):(?<line>\d+):(?:(?<column>\d+):)? (?:fatal )?[Ee]rror: (?<message>.*)/],
  [
    'linker',
    new RegExp(String.raw`^${LINKER}?(?:[^:]*\.o\)?:)?(?<file>.+?):(?<line>\d+):(?:\([^)]*\):)? ${LINK_FAULT}`),
  ],
  ['linker', new RegExp(LINK_FAULT)],
  [
    'linker',
    new RegExp(String.raw`^${LINKER}(?:error: )?(?<message>(?:cannot find|undefined symbol|duplicate symbol).*)`),
  ],
];

/** The errors in the output of compilers, linkers and build systems. */
export function parseComplaints(output: string): Complaint[] {
  const lines = stripVTControlCharacters(output)
    .replace(/^(CMake Error at .*:)\n +/gm, '$1 ')
    .split('\n');
  return lines.flatMap((text): Complaint[] => {
    for (const [tool, form] of FORMS) {
      const { file, line, column, message } = form.exec(text.slice(0, 2000))?.groups ?? {};
      if (message)
        return [{ tool, message, file, line: Number(line) || undefined, byteColumn: Number(column) || undefined }];
    }
    return [];
  });
}

export function undefinedSymbols(output: string): string[] {
  const found = output.matchAll(/undefined (?:reference to [`']|symbol: )([\w$]+)/g);
  return unique([...found].flatMap(([, name]) => name ?? []));
}

function locate(site: Site, { file, line, byteColumn }: Complaint, folders: string[]): Location | undefined {
  if (!file || !line) return undefined;
  const absolute = folders.map((folder) => path.resolve(folder, file)).find((candidate) => statOf(candidate));
  const source = absolute && site.mirror.sourcePath(absolute);
  if (!source) return undefined;
  const column = byteColumn && site.sources.get(source)?.utf16Column(line, byteColumn);
  return { file: source, line, ...(column ? { column } : {}) };
}

/** A failed build step, told in the workspace's terms. */
export class BuildError extends UserError {
  /** The result of a step whose failure the caller may choose to pass over. */
  static caught<T>(step: Promise<T>): Promise<T | BuildError> {
    return step.catch((error: unknown) => {
      if (error instanceof BuildError) return error;
      throw error;
    });
  }

  constructor(
    site: Site,
    readonly result: ToolResult,
    /** The compiler commands that failed beneath it. */
    failures: { cwd: string; words: string[] }[] = [],
  ) {
    const { tree, workspace } = site.mirror;
    const inUserTerms = (text: string): string =>
      text
        .replaceAll(`${tree}/`, '')
        .replaceAll(tree, () => workspace)
        .replaceAll(`${site.tools.out}/`, '');
    const folders = [...failures.map(({ cwd }) => cwd), result.cwd];
    const all = parseComplaints(result.output).map((complaint): Problem => {
      const location = locate(site, complaint, folders);
      const place = !location && complaint.file ? `${complaint.file}:${complaint.line}: ` : '';
      return { message: inUserTerms(place + complaint.message), ...(location && { location }) };
    });
    const problems = [...new Map(all.map((problem) => [JSON.stringify(problem), problem])).values()];
    const [first] = problems;
    const place = first?.location ? `${first.location.file}:${first.location.line}: ` : '';
    const [denial] = result.denied;
    const cure =
      denial && !place
        ? `Confinement denied it ${denial.call} on ${denial.subject}; "allow" in ordeal.json can permit that.`
        : 'Mend that and run again.';
    const cause = first
      ? `: ${place}${first.message}`
      : ` in ${path.basename(result.command[0] ?? '')}, whose output follows`;
    super(`The build failed${cause.replace(/(?<![.?!])$/, '.')} ${cure}`, {
      problems: problems.slice(0, MAX_PROBLEMS),
      command: join((failures[0]?.words ?? result.command).map(inUserTerms)),
      output: inUserTerms(stripVTControlCharacters(result.output)).slice(-MAX_OUTPUT),
    });
  }
}
