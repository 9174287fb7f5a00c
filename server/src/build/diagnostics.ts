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
  ['build system', /^g?make(?:\[\d+\])?: \*\*\* (?<message>No (?:rule to make|targets).*?)(?: {2}Stop\.)?$/],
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

/** The recipe at which Make gave up, with the last thing that it printed. */
function failedRecipe(output: string): Complaint[] {
  const form = /^(?:(?<said>.+)\n)?g?make(?:\[\d+\])?: \*\*\* \[(?<file>.+?):(?<line>\d+): (?<goal>.*)\] (?<end>.*)/m;
  const { said, file, line, goal, end } = form.exec(stripVTControlCharacters(output))?.groups ?? {};
  const message = `the recipe for ${goal} ended with "${end}"${said ? ` after: ${said.slice(-200)}` : ''}`;
  return file ? [{ tool: 'build system', message, file, line: Number(line) }] : [];
}

function enteredFolder(output: string): string[] {
  const folders = [];
  for (const [, verb, folder = ''] of output.matchAll(/^g?make\S*: (?:(Entering|Leaving) directory '(.*)'|\*\*\*)/gm)) {
    if (!verb) break;
    if (verb === 'Entering') folders.push(folder);
    else folders.pop();
  }
  return folders.slice(-1);
}

export function undefinedSymbols(output: string): string[] {
  const found = output.matchAll(/undefined (?:reference to [`']|symbol: )([\w$]+)/g);
  return unique([...found].flatMap(([, name]) => name ?? []));
}

function locate(
  site: Site,
  { file, line, byteColumn }: Complaint,
  folders: string[],
  isClang: boolean,
): Location | undefined {
  if (!file || !line) return undefined;
  const absolute = folders.map((folder) => path.resolve(folder, file)).find((candidate) => statOf(candidate));
  const source = absolute && site.mirror.sourcePath(absolute);
  if (!source) return undefined;
  const text = site.sources.get(source);
  const markBytes = isClang && line === 1 && text?.hasByteOrderMark ? Buffer.byteLength('\ufeff') : 0;
  const column = byteColumn && text?.utf16Column(line, byteColumn - markBytes);
  return { file: source, line, ...(column ? { column } : {}) };
}

/** Some errors come from a flag that the user gives by hand, and not from the code. */
function cureFor(message: string): string {
  const name = /^\W(?<gcc>\w+)\W undeclared|undeclared identifier '(?<clang>\w+)'/
    .exec(message)
    ?.slice(1)
    .find(Boolean);
  if (name && /^[A-Z][A-Z\d_]+$/.test(name))
    return `Include the header that defines it, or if it comes from the command line, put "cflags": ["-D${name}=…"] in ordeal.json.`;
  if (undefinedSymbols(message).length > 0) return 'Define it, or name its library under "ldflags" in ordeal.json.';
  return 'Mend that and run again.';
}

/** A failed build step, told in the workspace's terms. */
export class BuildError extends UserError {
  /** A compiler, the linker or the build system found a fault; it is not only that some command failed. */
  readonly hasComplaints: boolean;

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
    const command = failures[0]?.words ?? result.command;
    const isClang = site.store.state.compilers.get(command[0] ?? '')?.family === 'clang';
    const complaints = parseComplaints(result.output);
    const all = (complaints.length > 0 ? complaints : failedRecipe(result.output)).map((complaint): Problem => {
      // Make names its own file relative to the folder that it entered last.
      const entered = complaints.length > 0 ? [] : enteredFolder(result.output);
      const location = locate(site, complaint, [...entered, ...folders], isClang);
      const place = !location && complaint.file ? `${complaint.file}:${complaint.line}: ` : '';
      return { message: inUserTerms(place + complaint.message), ...(location && { location }) };
    });
    const problems = [...new Map(all.map((problem) => [JSON.stringify(problem), problem])).values()];
    // What has no line is often only a consequence.
    problems.sort((a, b) => Number(!a.location) - Number(!b.location));
    const [first] = problems;
    const place = first?.location ? `${first.location.file}:${first.location.line}: ` : '';
    const [denial] = result.denied;
    const cure =
      denial && (!place || complaints.length === 0)
        ? `Confinement denied it ${denial.call} on ${denial.subject}; "allow" in ordeal.json can permit that.`
        : cureFor(first?.message ?? '');
    const cause = first
      ? `: ${place}${first.message}`
      : ` in ${path.basename(result.command[0] ?? '')}, whose output follows`;
    super(`The build failed${cause.replace(/(?<![.?!])$/, '.')} ${cure}`, {
      problems: problems.slice(0, MAX_PROBLEMS),
      command: join(command.map(inUserTerms)),
      output: inUserTerms(stripVTControlCharacters(result.output)).slice(-MAX_OUTPUT),
    });
    this.hasComplaints = complaints.length > 0;
  }
}
