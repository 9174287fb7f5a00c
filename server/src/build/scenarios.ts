import fs from 'node:fs';
import path from 'node:path';
import { CONFIG_FILE, scenarioNames } from '../config/config';
import type { ScenarioSettings } from '../config/schema';
import type { TortureRequest } from '../model';
import { UserError } from '../user-error';
import { isWithin, statOf, unlessUnreadable } from './files';
import type { Candidate } from './select';
import type { Site } from './site';
import type { Scenario } from './types';

function fromSettings(site: Site, settings: ScenarioSettings): Omit<Scenario, 'name'> {
  const { args = [], env = {}, stdin = '', stdinFile, cwd = '', runSeconds } = settings;
  const { workspace, tree } = site.mirror;
  const input = stdinFile
    ? unlessUnreadable(() => fs.readFileSync(path.resolve(workspace, stdinFile)))
    : Buffer.from(stdin);
  if (!input)
    throw new UserError(
      `"stdinFile" in ${CONFIG_FILE} names ${stdinFile}, which cannot be read. Give a file's path, relative to the workspace.`,
    );
  const folder = path.resolve(tree, site.mirror.redirect(cwd));
  if (!isWithin(tree, folder) || !statOf(folder)?.isDirectory())
    throw new UserError(
      `"cwd" in ${CONFIG_FILE} names ${cwd}, which is not a folder of the workspace. Give one, relative to the workspace.`,
    );
  return {
    args,
    stdin: input,
    env,
    cwd: folder,
    runSeconds,
  };
}

/** The ways to run a program: those asked for, else its target's, else its tests, else the shared ones, else bare. */
function chosenScenarios(site: Site, { target, tests }: Candidate, { args, stdin }: TortureRequest): Scenario[] {
  const named = (list: ScenarioSettings[], make = (index: number) => fromSettings(site, list[index]!)): Scenario[] =>
    scenarioNames(list).map((name, index) => ({ ...make(index), name }));
  if (args || stdin) return named([{ args }]).map((scenario) => ({ ...scenario, stdin: stdin ?? scenario.stdin }));
  if (target?.scenarios?.length) return named(target.scenarios);
  if (tests.length > 0)
    return named(
      tests.map(({ name }) => ({ name })),
      (index) => tests[index]!,
    );
  return named(site.config.scenarios.length > 0 ? site.config.scenarios : [{}]);
}

export function scenariosFor(site: Site, candidate: Candidate, request: TortureRequest): Scenario[] {
  const { libraryPath = [] } = candidate;
  return chosenScenarios(site, candidate, request).map((scenario) => {
    if (libraryPath.length === 0) return scenario;
    // First, or an installed copy of the library would be tested instead.
    const folders = [...libraryPath, scenario.env.LD_LIBRARY_PATH ?? process.env.LD_LIBRARY_PATH].filter(Boolean);
    return { ...scenario, env: { ...scenario.env, LD_LIBRARY_PATH: folders.join(':') } };
  });
}
