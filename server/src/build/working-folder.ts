import path from 'node:path';
import { fileNamesIn } from './c-text';
import { foldersAbove, statOf, textOf } from './files';
import type { Mirror } from './mirror';

/**
 * Where a program is meant to be started: the workspace's root, unless the files that its arguments or else its `main`
 * name are found from a folder on the way to that `main`.
 */
export function likelyFolder(mirror: Mirror, main: string | undefined, args: string[]): string {
  const folders = main === undefined || main.startsWith('../') ? [] : foldersAbove(main);
  if (main === undefined || folders.length < 2) return '';
  for (const names of [args, fileNamesIn(textOf(mirror.pathOf(main)))]) {
    const found = folders.map(
      (folder) =>
        names.filter((name) => !path.isAbsolute(name) && statOf(path.join(mirror.original, folder, name))?.isFile())
          .length,
    );
    const most = Math.max(...found);
    if (most > 0) return folders[found.indexOf(most)] ?? '';
  }
  return '';
}
