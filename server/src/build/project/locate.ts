import fs from 'node:fs';
import path from 'node:path';
import { CONFIG_FILE, globMatcher } from '../../config/config';
import { foldersAbove, isHeader, stem, textOf, unlessUnreadable } from '../files';
import type { Site } from '../site';
import { commandSystem, type System, systemsIn } from './systems';

const MAX_DEPTH = 3;
const MAX_FOLDERS = 200;
const USUAL_BUILD_FOLDERS = ['build', 'make', 'linux', 'unix', 'src'];
/** Signs that a build file takes in files which it does not name. */
export const GATHERS_FILES = /\$[({](wildcard|shell)\b|\*\.c|!=|\bGLOB|aux_source_directory/i;
const INCLUDES_OTHERS = /^\s*-?include\b|add_subdirectory|subdir\(/im;

function subfolders(site: Site, folder: string): string[] {
  const entries = unlessUnreadable(() =>
    fs.readdirSync(path.join(site.mirror.original, folder), { withFileTypes: true }),
  );
  return (entries ?? [])
    .filter((entry) => entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name))
    .map(({ name }) => path.join(folder, name))
    .sort();
}

/** Whether the text of a build file gives reason to think that it builds a file. */
export function mayBuild(site: Site, system: System, file: string): boolean {
  if (system.file === CONFIG_FILE || system.setUp.length > 0) return true;
  const text = textOf(path.join(site.mirror.original, system.file));
  const [firstStep = ''] = path
    .relative(`/${system.root}`, `/${file}`)
    .split('/')
    .filter((part) => part !== '..');
  const isNamed = [stem(file), stem(firstStep)].some((name) =>
    new RegExp(`(?<!\\w)${name.replace(/\W/g, '\\$&')}(?!\\w)`).test(text),
  );
  return isNamed || isHeader(file) || GATHERS_FILES.test(text) || INCLUDES_OTHERS.test(text);
}

/** What `ordeal.json` says, where it does. */
function configured(site: Site): System[][] | undefined {
  const { build } = site.config;
  if (build === undefined) return undefined;
  return build === false ? [] : [[commandSystem(site, build, CONFIG_FILE)]];
}

/** For each folder that may build a file, its systems. The outermost comes first, since it links what the inner make. */
export function systemsForFile(site: Site, file: string): System[][] {
  const named = configured(site);
  if (named) return named;
  const above = foldersAbove(file);
  const reachesOut = (system: System): boolean => textOf(path.join(site.mirror.original, system.file)).includes('..');
  const beside = above
    .slice(-2)
    .flatMap((folder) => USUAL_BUILD_FOLDERS.map((name) => path.join(folder, name)))
    .filter((folder) => !above.includes(folder));
  return [
    ...above.map((root) =>
      systemsIn(site, root).filter((system) => root === above.at(-1) || mayBuild(site, system, file)),
    ),
    ...beside.map((root) =>
      systemsIn(site, root).filter((system) => reachesOut(system) && mayBuild(site, system, file)),
    ),
  ].filter((systems) => systems.length > 0);
}

/** The systems of the outermost folder with any that holds this one, or else those of the projects in it. */
export function systemsForFolder(site: Site, folder: string): System[][] {
  const named = configured(site);
  if (named) return named;
  const outer = (folder ? foldersAbove(folder) : [])
    .map((root) => systemsIn(site, root))
    .find((systems) => systems.length > 0);
  if (outer) return [outer];

  const isExcluded = globMatcher(site.config.exclude);
  const found = [];
  const queue = [{ root: folder, depth: 0 }];
  for (const [index, { root, depth }] of queue.entries()) {
    if (index > MAX_FOLDERS) break;
    const isUsersBuildFolder = depth > 0 && textOf(path.join(site.mirror.original, root, 'CMakeCache.txt')) !== '';
    if (isUsersBuildFolder || (root && isExcluded(root))) continue;
    const systems = systemsIn(site, root);
    if (systems.length > 0) found.push(systems);
    else if (depth < MAX_DEPTH)
      queue.push(...subfolders(site, root).map((child) => ({ root: child, depth: depth + 1 })));
  }
  return found;
}
