// From the command line's paths and options to a request.
import { type Command, Option } from 'commander';
import fs from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { isWithin } from '../build/files';
import { FAMILIES, type Family, type Shard, type TortureRequest } from '../model';
import { UserError } from '../user-error';
import { attempt, nearestFolderWith, readUserFile } from '../user-files';
import { noConfineOption, numberParser, parseFamilies } from './options';

export interface RequestOptions {
  stdin?: string;
  fail?: Family[];
  budget?: number;
  exhaustive?: true;
  timeout?: number;
  strict?: true;
  functions?: true;
  function?: string[];
  program?: string;
  scenario?: string;
  seed?: number;
  poolRedzones?: true;
  confine: boolean;
  jobs?: number;
  shard?: Shard;
  strategy?: TortureRequest['strategy'];
}

const MAX_SECONDS = 1_000_000;
const MAX_JOBS = 1024;
const parseBudget = numberParser(`seconds, from 0 to ${MAX_SECONDS}`, (n) => n <= MAX_SECONDS);
const parseTimeout = numberParser(`seconds, above 0 and up to ${MAX_SECONDS}`, (n) => n > 0 && n <= MAX_SECONDS);
const parseJobs = numberParser(
  `a whole number from 1 to ${MAX_JOBS}`,
  (n) => Number.isInteger(n) && n >= 1 && n <= MAX_JOBS,
);
const parseSeed = numberParser('a whole number below 2^32', (n) => Number.isInteger(n) && n < 2 ** 32);
const collect = (name: string, names: string[] = []): string[] => [...names, name];

/** The paths and options that say what to torture, and how. */
export function addRequestOptions(command: Command): Command {
  return command
    .usage('[PATH...] [options] [-- program arguments]')
    .argument('[PATH...]', 'a folder (default: .), C files, or an executable')
    .option('--stdin <file>', "the program's input; - takes Ordeal's own (default: empty)")
    .option('--fail <families>', `calls to fail, of ${FAMILIES.join(',')} (default: all)`, parseFamilies)
    .option('--budget <seconds>', 'time for failure runs beyond the essential ones (default: 10)', parseBudget)
    .option('--exhaustive', 'try every point, however long it takes')
    .option('--timeout <seconds>', 'a failure run is a hang after this long (default: 5)', parseTimeout)
    .option('--strict', 'memory still reachable at exit is a warning too')
    .option('--program <name>', 'only this program or target')
    .option('--scenario <name>', 'only this scenario of ordeal.json')
    .option('--functions', "torture the files' functions even though they are part of a program")
    .option('--function <name>', 'torture only this function; may be repeated', collect)
    .option('--seed <n>', "the seed of the functions' random inputs", parseSeed)
    .option('--pool-redzones', 'put guard bytes between the blocks of annotated pools')
    .addOption(noConfineOption())
    .option('--jobs <n>', 'parallel runs (default: all cores)', parseJobs)
    .addOption(new Option('--strategy <name>').choices(['rollback', 'fork', 'replay']).hideHelp());
}

function commonFolder(files: string[]): string {
  let folder = path.dirname(files[0]!);
  while (!files.every((file) => isWithin(folder, file))) folder = path.dirname(folder);
  return folder;
}

function workspaceOfFiles(files: string[]): string {
  const common = commonFolder(files);
  const configured = nearestFolderWith('ordeal.json', common);
  if (configured !== undefined) return configured;
  // Sources are built in a copy of the workspace, so it has to hold them. An executable may lie anywhere.
  const sourcesLieOutside = !isWithin(process.cwd(), common) && files.some((file) => /\.[ch]$/.test(file));
  return sourcesLieOutside ? common : process.cwd();
}

function resolvePaths(given: string[]): Pick<TortureRequest, 'workspace' | 'paths'> {
  const names = given.length > 0 ? given : ['.'];
  const cure = "Name a folder, C files or an executable, and put the program's arguments after --.";
  const folders = names.filter((name) =>
    attempt(`read ${name}`, cure, () => {
      fs.accessSync(name, fs.constants.R_OK);
      return fs.statSync(name).isDirectory();
    }),
  );
  const paths = [...new Set(names.map((name) => path.resolve(name)))];
  if (folders.length === 0) return { workspace: workspaceOfFiles(paths), paths };
  if (paths.length > 1)
    throw new UserError(`The folder ${folders[0]} is given with other paths. Name one folder, or only files.`);
  return { workspace: paths[0]!, paths };
}

async function readInput(file: string | undefined): Promise<Buffer | undefined> {
  if (file === undefined) return undefined;
  if (file !== '-') return readUserFile(file, 'the --stdin file');
  if (process.stdin.isTTY) process.stderr.write("Type the program's input, and end it with Ctrl-D.\n");
  return buffer(process.stdin);
}

export async function makeRequest(
  paths: string[],
  options: RequestOptions,
  programArgs: string[] | undefined,
): Promise<TortureRequest> {
  return {
    ...resolvePaths(paths),
    program: options.program,
    scenario: options.scenario,
    args: programArgs,
    stdin: await readInput(options.stdin),
    families: options.fail,
    budgetSeconds: options.budget,
    exhaustive: options.exhaustive,
    timeoutSeconds: options.timeout,
    strict: options.strict,
    functions: options.function ?? options.functions,
    seed: options.seed,
    poolRedzones: options.poolRedzones,
    unconfined: !options.confine,
    jobs: options.jobs,
    shard: options.shard,
    strategy: options.strategy,
  };
}
