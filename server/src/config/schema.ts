import * as z from 'zod';
import { FAMILIES } from '../model';

const word = z.string().regex(/^[^\0]*$/, 'expected text with no NUL character');
const name = word.min(1);
const names = z.array(name);

const scenario = z
  .strictObject({
    name: name.describe('Shown beside findings. Default: the arguments.'),
    args: z.array(word).describe("The program's arguments, one string each. No shell reads them."),
    stdin: z.string().describe("The program's input, as text."),
    stdinFile: name.describe("A file that holds the program's input, relative to the workspace."),
    env: z.record(name, word).describe('Environment variables to add.'),
    cwd: name.describe('The working folder, relative to the workspace.'),
    runSeconds: z.number().positive().describe('Stop the program after this long, and do not call that a hang.'),
  })
  .partial()
  .refine((value) => value.stdin === undefined || value.stdinFile === undefined, {
    path: ['stdinFile'],
    message: 'expected either "stdin" or "stdinFile", not both',
  });

const target = z
  .strictObject({
    program: name.describe("A program that the build makes, or the C file with its main. Default: the target's name."),
    sources: names.min(1).describe('Globs of the files to compile and link, in place of a program of the build.'),
    executable: name.describe('A prebuilt program to run as it is.'),
    scenarios: z.array(scenario).describe('The ways to run it. Findings merge across them.'),
  })
  .partial()
  .refine((value) => [value.program, value.sources, value.executable].filter(Boolean).length <= 1, {
    message: 'expected only one of "program", "sources" and "executable"',
  });

const pool = z.strictObject({
  function: name.describe("The function's name."),
  file: name.optional().describe('The file that defines it, where the name alone is ambiguous.'),
  contract: name.describe('The text of an allocates, releases or resets comment, such as "allocates size from pool".'),
});

export const settingsSchema = z
  .strictObject({
    $schema: z.string(),
    version: z.literal(1).describe('The version of this format.'),
    build: z
      .union([name, names.min(1), z.literal(false)], 'expected a shell command, a list of words, or false')
      .describe('The command that builds the workspace, as a shell line or as words. false ignores build files.'),
    cflags: names.describe('Extra flags for every C file. Paths are relative to the workspace.'),
    ldflags: names.describe('Extra flags for every link. Paths are relative to the workspace.'),
    exclude: names.describe('Globs of files to leave out of loose builds and of findings.'),
    targets: z.record(name, target).describe('Named programs, each with its own scenarios.'),
    scenarios: z.array(scenario).describe('The ways to run every program that has none of its own.'),
    fail: z.array(z.enum(FAMILIES)).describe('Families of calls to fail. Default: all.'),
    budget: z.number().nonnegative().describe('Seconds for failure runs beyond the essential ones.'),
    timeout: z.number().positive().describe('Seconds after which a failure run is a hang.'),
    strict: z.boolean().describe('Memory still reachable at exit is a warning too.'),
    poolRedzones: z.boolean().describe('Put guard bytes between the blocks of annotated pools.'),
    allow: z
      .strictObject({
        paths: names.describe('Files and folders outside the private copy that builds and runs may write.'),
        network: z.boolean().describe('Let builds and runs use the network.'),
      })
      .partial()
      .describe('What confinement lets through.'),
    skip: z
      .strictObject({
        calls: names.describe('Names of calls, such as "write".'),
        functions: names.describe('Functions whose calls are not failed.'),
        files: names.describe('Globs of files whose calls are not failed.'),
      })
      .partial()
      .describe('Calls not to fail.'),
    only: name.describe('Fail calls only beneath this function.'),
    baseline: name.describe('A JSON report whose findings are known, relative to the workspace.'),
    pools: z.array(pool).describe('Contracts for sub-allocators whose source cannot carry a comment.'),
  })
  .partial();

/** `ordeal.json` as it is written. */
export type Settings = z.infer<typeof settingsSchema>;
export type ScenarioSettings = z.infer<typeof scenario>;
export type TargetSettings = z.infer<typeof target>;
