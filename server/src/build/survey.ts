import fs from 'node:fs';
import path from 'node:path';
import { foldersAbove, isBuildFile, isCode, isLinkable, isWithin, statOf, unlessUnreadable } from './files';

/** A `link` points at the original; an `alias` is a symbolic link from one place in the workspace to another. */
export type Treatment = 'folder' | 'file' | 'link' | 'alias';

export interface Scope {
  /** Paths that are mirrored, with the folders above them, however bulky they are. */
  pinned: Iterable<string>;
  /** Folders all of whose code is wanted. */
  whole: string[];
  /** Folders that a build system writes in. */
  projects: string[];
  /** An absolute path that is left out. */
  cache: string;
}

const NEVER_BUILT = new Set(['.git', '.hg', '.svn', '.jj', '.cache', '.venv', 'node_modules', '__pycache__']);
const BUILD_FOLDER_SIGNS = ['CMakeCache.txt', 'meson-private'];
/** A folder in which this many entries show no code is bulky data. */
const BULKY_ENTRIES = 400;
const MAX_DATA_FILES = 1000;
/** The workspace may be a home folder, so only this many entries are looked at outside the wanted folders. */
const MAX_LOOKS = 4000;

const isBuildMaterial = (name: string): boolean => isCode(name) || isBuildFile(name) || isLinkable(name);

/** Looks at entries breadth first, and stops at the first sign of code. */
function weigh(folder: string): { hasCode: boolean; entries: number } {
  const queue = [folder];
  let entries = 0;
  for (const current of queue) {
    const listing = unlessUnreadable(() => fs.opendirSync(current));
    if (!listing) continue;
    try {
      for (let entry; (entry = unlessUnreadable(() => listing.readSync()));) {
        if (++entries > BULKY_ENTRIES) return { hasCode: false, entries };
        if (!entry.isDirectory() && isBuildMaterial(entry.name)) return { hasCode: true, entries };
        if (entry.isDirectory() && !NEVER_BUILT.has(entry.name)) queue.push(path.join(current, entry.name));
      }
    } finally {
      listing.closeSync();
    }
  }
  return { hasCode: false, entries };
}

/** Decides how each path of the workspace shows in the mirror. Folders come before their contents. */
export function survey(root: string, scope: Scope): Map<string, Treatment> {
  const treatments = new Map<string, Treatment>();
  const pinned = new Set([...scope.pinned, ...scope.whole].flatMap((file) => [...foldersAbove(file), file]));
  const followed = new Set<string>();
  let looksLeft = MAX_LOOKS;
  let dataFilesLeft = MAX_DATA_FILES;

  /** Symbolic links that lead out of the workspace are followed, so that a build can write beside their files. */
  function typeOf(entry: fs.Dirent, absolute: string): Treatment {
    if (!entry.isSymbolicLink()) return entry.isDirectory() ? 'folder' : entry.isFile() ? 'file' : 'link';
    const real = unlessUnreadable(() => fs.realpathSync.native(absolute));
    if (!real || isWithin(root, real)) return 'alias';
    const status = statOf(real);
    if (status?.isFile()) return 'file';
    if (!status?.isDirectory() || isWithin(real, root) || followed.has(real)) return 'link';
    followed.add(real);
    return 'folder';
  }

  function isWorthOpening(absolute: string, isWanted: boolean): boolean {
    if (!isWanted && looksLeft <= 0) return false;
    const { hasCode, entries } = weigh(absolute);
    looksLeft -= entries;
    return hasCode || entries <= Math.min(BULKY_ENTRIES, dataFilesLeft);
  }

  function open(folder: string): void {
    const entries = unlessUnreadable(() => fs.readdirSync(path.join(root, folder), { withFileTypes: true })) ?? [];
    const inProject = scope.projects.some((project) => isWithin(project, folder));
    const isWanted = inProject || scope.whole.some((whole) => isWithin(whole, folder));
    const children = entries.map((entry) => {
      const file = folder ? `${folder}/${entry.name}` : entry.name;
      const type = typeOf(entry, `${root}/${file}`);
      // What is nearest to the pinned paths has first call on the limits.
      const turn = pinned.has(file) ? 0 : type === 'folder' ? 2 : 1;
      return { name: entry.name, file, type, turn };
    });
    if (!pinned.has(folder)) looksLeft -= children.length;

    for (const { name, file, type, turn } of children.sort((a, b) => a.turn - b.turn)) {
      const absolute = `${root}/${file}`;
      if (absolute === scope.cache) continue;
      let isMirrored = turn === 0 || type === 'alias';
      if (!isMirrored && !NEVER_BUILT.has(name) && (inProject || !name.startsWith('.'))) {
        if (type === 'file') isMirrored = isBuildMaterial(name) || dataFilesLeft-- > 0;
        if (type === 'folder') isMirrored = isWorthOpening(absolute, isWanted);
        if (type === 'folder' && isMirrored && BUILD_FOLDER_SIGNS.some((sign) => statOf(`${absolute}/${sign}`))) {
          // The user's own build folder names the workspace throughout, so a build here must make its own.
          if (inProject) continue;
          isMirrored = false;
        }
      }
      treatments.set(file, isMirrored ? type : 'link');
      if (isMirrored && type === 'folder') open(file);
    }
  }

  open('');
  return treatments;
}
