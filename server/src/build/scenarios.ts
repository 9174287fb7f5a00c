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
import { likelyFolder } from './working-folder';

function fromSettings(site: Site, { main }: Candidate, settings: ScenarioSettings): Omit<Scenario, 'name'> {
  const { args = [], env = {}, stdin = '', stdinFile, runSeconds } = settings;
  const cwd = settings.cwd ?? likelyFolder(site.mirror, main?.(), args);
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
  return { args, stdin: input, env, cwd: folder, runSeconds };
}

/** The ways to run a program: those asked for, else its target's, else its tests, else the shared ones, else bare. */
function chosenScenarios(site: Site, candidate: Candidate, { args, stdin }: TortureRequest): Scenario[] {
  const { target, tests } = candidate;
  const from = (list: ScenarioSettings[]): Scenario[] =>
    scenarioNames(list).map((name, index) => ({ ...fromSettings(site, candidate, list[index]!), name }));
  if (args || stdin) return from([{ args }]).map((scenario) => ({ ...scenario, stdin: stdin ?? scenario.stdin }));
  if (target?.scenarios?.length) return from(target.scenarios);
  if (tests.length > 0)
    return scenarioNames(tests.map(({ name }) => ({ name }))).map((name, index) => ({ ...tests[index]!, name }));
  return from(site.config.scenarios.length > 0 ? site.config.scenarios : [{}]);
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
