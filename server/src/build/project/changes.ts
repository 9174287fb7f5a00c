import path from 'node:path';
import { CONFIG_FILE } from '../../config/config';
import { isAssembly, isBuildFile, isCode, isHeader, isWithin, textOf } from '../files';
import type { Change } from '../mirror';
import type { Site } from '../site';
import { GATHERS_FILES } from './locate';

/**
 * What changes of the workspace mean for the projects that have been built. An edit of C code needs only a `build`,
 * because the ledger knows what read it. Flags can come from any file that a build file names, and Make does not notice
 * when they change, so those need a `clean` start.
 */
export function effectOf(site: Site, changes: Change[]): 'none' | 'build' | 'clean' {
  const projects = [...site.store.state.projects.values()];
  const isBorrowed = (file: string): boolean => projects.some(({ borrowed }) => borrowed.includes(file));
  const isSource = (entry: Change['before']): boolean =>
    entry?.kind === 'copy' || entry?.kind === 'link' || entry?.kind === 'alias';
  const relevant = changes.filter(({ file, before, after }) => isSource(before) || isSource(after) || isBorrowed(file));
  if (projects.length === 0 || relevant.length === 0) return 'none';

  let recipes: string | undefined;
  const buildFiles = (): string =>
    (recipes ??= [
      site.config.build ?? [],
      site.mirror.files(isBuildFile).map((file) => textOf(site.mirror.pathOf(file))),
    ]
      .flat()
      .join('\n'));
  const needsCleanStart = ({ file, before, after }: Change): boolean => {
    const isInProject = projects.some(({ root }) => isWithin(root, file));
    if (isBorrowed(file) || (isInProject && (isBuildFile(file) || isAssembly(file)))) return true;
    if (!isCode(file))
      return (
        file !== CONFIG_FILE && (isInProject || before?.kind === 'copy') && buildFiles().includes(path.basename(file))
      );
    const isAddedOrRemoved = isInProject && !isHeader(file) && !(before && after);
    return isAddedOrRemoved && (Boolean(site.config.build) || GATHERS_FILES.test(buildFiles()));
  };
  return relevant.some(needsCleanStart) ? 'clean' : 'build';
}
