import path from 'node:path';
import { CONFIG_FILE } from '../../config/config';
import { isAssembly, isBuildFile, isCode, isHeader, isWithin, textOf, unique } from '../files';
import type { Change } from '../mirror';
import type { Site } from '../site';
import { GATHERS_FILES } from './locate';

const VARIABLE_USE = /(?:\$(?:ENV)?[({]?|\bifn?def[ \t]+)([A-Za-z_]\w*)/g;
/** These differ from one terminal to the next, or are set for each build. */
const PASSING_VARIABLE = /^(_|PATH|PWD|OLDPWD|SHELL|SHLVL|TERM|COLUMNS|LINES|TMPDIR|MAKE\w*|MFLAGS)$/;

function textOfBuildFiles({ config, mirror }: Site): string {
  return [config.build || [], mirror.files(isBuildFile).map((file) => textOf(mirror.pathOf(file)))].flat().join('\n');
}

/** The environment's values for the variables that build files use, as in `BUFFER_SIZE ?= 42`. */
export function mentionedVariables(site: Site): Record<string, string | undefined> {
  const names = unique(Array.from(textOfBuildFiles(site).matchAll(VARIABLE_USE), ([, name = '']) => name));
  return Object.fromEntries(
    names.filter((name) => !PASSING_VARIABLE.test(name)).map((name) => [name, process.env[name]]),
  );
}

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
  const buildFiles = (): string => (recipes ??= textOfBuildFiles(site));
  const needsCleanStart = ({ file, before, after }: Change): boolean => {
    const isInProject = site.mirror.isInAnnex(file) || projects.some(({ root }) => isWithin(root, file));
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
