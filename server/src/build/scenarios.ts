import fs from 'node:fs';
import path from 'node:path';
import { join } from 'shlex';
import { CONFIG_FILE } from '../config/config';
import type { ScenarioSettings } from '../config/schema';
import type { TortureRequest } from '../model';
import { UserError } from '../user-error';
import { isWithin, statOf, unlessUnreadable } from './files';
import type { Candidate } from './select';
import type { Site } from './site';
import type { Scenario } from './types';

function fromSettings(site: Site, settings: ScenarioSettings): Scenario {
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
    name: settings.name ?? (join(args) || stdinFile || 'default'),
    args,
    stdin: input,
    env,
    cwd: folder,
    runSeconds,
  };
}

function withDistinctNames(scenarios: Scenario[]): Scenario[] {
  return scenarios.map((scenario, index) => {
    const earlier = scenarios.slice(0, index).filter(({ name }) => name === scenario.name).length;
    return earlier ? { ...scenario, name: `${scenario.name} (${earlier + 1})` } : scenario;
  });
}

/** The ways to run a program: those asked for, else its target's, else its tests, else the shared ones, else bare. */
function chosenScenarios(site: Site, candidate: Candidate, request: TortureRequest): Scenario[] {
  if (request.args || request.stdin)
    return [{ ...fromSettings(site, { args: request.args }), stdin: request.stdin ?? Buffer.alloc(0) }];
  const configured = (list: ScenarioSettings[]): Scenario[] => list.map((settings) => fromSettings(site, settings));
  if (candidate.target?.scenarios?.length) return withDistinctNames(configured(candidate.target.scenarios));
  if (candidate.tests.length > 0) return withDistinctNames(candidate.tests);
  return withDistinctNames(configured(site.config.scenarios.length > 0 ? site.config.scenarios : [{}]));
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
