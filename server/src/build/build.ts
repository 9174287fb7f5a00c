import fs from 'node:fs';
import path from 'node:path';
import type { Config } from '../config/config';
import type { TortureRequest } from '../model';
import { poolNotices } from '../pools/notices';
import { UserError } from '../user-error';
import { takeSlot } from './cache';
import { discover, type Discovery } from './discover';
import { isWithin, statOf, unique, unlessUnreadable } from './files';
import { movedSource } from './prebuilt';
import { withRemedies } from './remedies';
import { scenariosFor } from './scenarios';
import { Site } from './site';
import type { Build, Program } from './types';

function narrowed(programs: Program[], scenario: string | undefined): Program[] {
  if (scenario === undefined || programs.length === 0) return programs;
  const matching = programs
    .map((program) => ({ ...program, scenarios: program.scenarios.filter(({ name }) => name === scenario) }))
    .filter(({ scenarios }) => scenarios.length > 0);
  if (matching.length > 0) return matching;
  const names = unique(programs.flatMap(({ scenarios }) => scenarios.map(({ name }) => name)));
  throw new UserError(`No scenario is called "${scenario}". Choose one of: ${names.join(', ')}.`);
}

async function programsOf(site: Site, { candidates }: Discovery, request: TortureRequest): Promise<Program[]> {
  const programs = [];
  for (const candidate of candidates) {
    const { name, files, prebuilt = false } = candidate;
    const scenarios = scenariosFor(site, candidate, request);
    programs.push({ name, files, prebuilt, scenarios, executable: await candidate.executable() });
  }
  return narrowed(programs, request.args || request.stdin ? undefined : request.scenario);
}

/** Builds what the request names in the workspace's mirror. Throws a UserError for whatever the user can mend. */
export async function build(request: TortureRequest, config: Config, signal?: AbortSignal): Promise<Build> {
  const original = unlessUnreadable(() => fs.realpathSync.native(request.workspace));
  if (!original || !statOf(original)?.isDirectory())
    throw new UserError(`The workspace ${request.workspace} is not a folder that can be read. Name one that is.`);
  const slot = await takeSlot(original);
  const site = new Site(slot, original, request, config, signal);
  let released: Promise<void> | undefined;
  const release = (): Promise<void> => (released ??= site.finish().finally(() => slot.release(site.store.hasChanged)));

  try {
    const { programs, units } = await withRemedies(site, async () => {
      const discovery = await discover(site, request);
      return { programs: await programsOf(site, discovery, request), units: discovery.units };
    });
    const { mirror } = site;
    mirror.lend((file) => !/\.[od]$/.test(file));
    const aboutPools = await poolNotices(site, programs);
    site.store.save();

    const prebuiltFolders = programs
      .filter(({ prebuilt }) => prebuilt)
      .map(({ executable }) => path.dirname(executable));
    const hasPrebuilt = prebuiltFolders.length > 0;
    return {
      tree: mirror.tree,
      codeRoots: unique([
        ...mirror.roots.map((root) => mirror.pathOf(root)),
        site.tools.out,
        ...(hasPrebuilt ? [original, ...prebuiltFolders] : []),
      ]),
      programs,
      units,
      notices: [...site.notices, ...aboutPools],
      hooksIn: (file) => mirror.entries.get(file)?.pools?.hooks ?? [],
      sourcePath: (debugPath) =>
        mirror.sourcePath(debugPath) ??
        (hasPrebuilt && !isWithin(slot.folder, debugPath) ? movedSource(original, debugPath) : undefined),
      release,
    };
  } catch (error) {
    await release();
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (syscall && (code === 'ENOSPC' || code === 'EDQUOT'))
      throw new UserError(`The disk that holds ${slot.folder} is full. Free some room, or set XDG_CACHE_HOME.`);
    throw error;
  }
}
