// Finds what a build works in that is only linked to, so that the next mirror can hold a copy of it.
import path from 'node:path';
import { foldersAbove, isBuildFile, statOf, textOf, unique } from '../files';
import type { Site } from '../site';
import { neighbourWith } from '../surroundings';
import type { ToolResult } from '../toolbox';

const WAY_UP = /(?:\.\.\/)+[\w+@-][\w+@./-]*/g;

/** Returns whether any of the values was new. */
function addAll(set: Set<string>, values: string[]): boolean {
  const before = set.size;
  for (const value of values) set.add(value);
  return set.size > before;
}

/** Annexes the neighbours that build files name, and that have a build of their own. Returns whether there were new ones. */
export function annexNamedProjects({ mirror, store }: Site): boolean {
  const named = mirror
    .files(isBuildFile)
    .flatMap((file) =>
      (textOf(mirror.pathOf(file)).match(WAY_UP) ?? []).map((way) => path.join(mirror.original, file, '..', way)),
    );
  const isProject = (folder: string): boolean =>
    ['Makefile', 'makefile', 'GNUmakefile', 'CMakeLists.txt'].some((name) => statOf(path.join(folder, name)));
  const neighbours = unique(named)
    .filter(isProject)
    .flatMap((folder) => neighbourWith(mirror.original, folder) ?? []);
  return addAll(store.state.annexes, neighbours);
}

/** Takes in what a build was denied: a folder that was taken for bulky data, or a neighbour that it reached by "..". */
export function widenToDenied({ mirror, store }: Site, { denied, output }: ToolResult): boolean {
  const paths = denied
    .map(({ subject }) => subject)
    .filter((file) => path.isAbsolute(file) && !file.includes('/.git/'));
  const isLinked = (file: string): boolean =>
    [...foldersAbove(file), file].some((part) => mirror.entries.get(part)?.kind === 'link');
  const pins = paths.flatMap((file) => mirror.sourcePath(file) ?? []).filter(isLinked);
  const neighbours = paths
    .flatMap((file) => neighbourWith(mirror.original, file) ?? [])
    .filter((neighbour) => output.includes(`../${path.basename(neighbour)}`));
  return [addAll(store.state.pinned, pins), addAll(store.state.annexes, neighbours)].includes(true);
}
