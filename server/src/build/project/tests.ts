// The tests that CTest and Meson know, as ready-made runs.
import path from 'node:path';
import { isWithin } from '../files';
import type { Scenario } from '../types';

export interface TestRun {
  name: string;
  command: string[];
  env: Record<string, string>;
  cwd: string;
}

interface CTestListing {
  tests: { name: string; command?: string[]; properties?: { name: string; value: unknown }[] }[];
}

type MesonListing = { name: string; cmd: string[]; env: Record<string, string>; workdir: string | null }[];

export function ctestRuns(output: string, buildFolder: string): TestRun[] {
  const json = /^\{$.*^\}$/ms.exec(output)?.[0];
  if (!json) return [];
  return (JSON.parse(json) as CTestListing).tests.flatMap(({ name, command, properties = [] }) => {
    const property = (key: string): unknown => properties.find((entry) => entry.name === key)?.value;
    if (!command || property('DISABLED')) return [];
    const settings = ((property('ENVIRONMENT') ?? []) as string[]).map((setting) => setting.split(/=(.*)/s, 2));
    const env = Object.fromEntries(settings.map(([key = '', value = '']) => [key, value]));
    return { name, command, env, cwd: (property('WORKING_DIRECTORY') as string | undefined) ?? buildFolder };
  });
}

export function mesonRuns(json: string, buildFolder: string): TestRun[] {
  const tests = JSON.parse(json || '[]') as MesonListing;
  return tests.map(({ name, cmd, env, workdir }) => ({ name, command: cmd, env, cwd: workdir ?? buildFolder }));
}

/** Paths in the mirror become relative, so that they lead into whichever copy of it a run has. */
export function scenarioOf(test: TestRun, tree: string): Scenario {
  const cwd = isWithin(tree, test.cwd) ? path.resolve(test.cwd) : tree;
  const args = test.command.slice(1).map((word) => (isWithin(tree, word) ? path.relative(cwd, word) || '.' : word));
  return { name: test.name, args, stdin: Buffer.alloc(0), env: test.env, cwd };
}
