// A lane's writable copy of the mirror. Copying all of a workspace would be too slow, so only the surroundings of what
// the program was seen to write are copied; the rest are links, which confinement keeps read-only.
import fs from 'node:fs';
import path from 'node:path';
import { foldersAbove, isWithin, statOf, unlessUnreadable } from '../build/files';
import { removeTree } from '../confine/scratch';

/** What is copied around each written path, so that a program which rewrites many files is not restarted for each. */
const NEARBY_ENTRIES = 300;
const NEARBY_BYTES = 8 * 1024 ** 2;

const namesIn = (folder: string): string[] => unlessUnreadable(() => fs.readdirSync(folder)) ?? [];

/** The workspace-relative paths that copies really hold. All lanes of a scenario share it. */
export class Selection {
  readonly paths = new Set<string>();

  constructor(
    readonly tree: string,
    /** The workspace's real path. */
    readonly original: string,
  ) {}

  /** Makes a path that confinement denied writable, if it is the workspace's. Says whether that changes anything. */
  widen(denied: string, cwd: string): boolean {
    const root = [this.tree, this.original].find((folder) => isWithin(folder, denied));
    if (!root) return false;
    const file = path.relative(root, denied);
    const needed = [file, cwd].flatMap((end) => [...foldersAbove(end), end]).filter((step) => this.statusOf(step));
    if (needed.every((step) => this.paths.has(step))) return false;
    for (const step of needed) this.paths.add(step);
    this.addAround(path.join(file, '..').replace(/^\.+$/, ''));
    return true;
  }

  /** For runs whose denials nobody sees. */
  widenAround(cwd: string): void {
    this.widen(path.join(this.tree, cwd), cwd);
    this.addAround(cwd);
  }

  statusOf(file: string): fs.Stats | undefined {
    return statOf(path.join(this.tree, file));
  }

  /** Where one of the user's own symbolic links leads. The mirror's links to the workspace do not count. */
  linkTarget(file: string): string | undefined {
    const from = path.join(this.tree, file);
    if (!unlessUnreadable(() => fs.lstatSync(from, { throwIfNoEntry: false }))?.isSymbolicLink()) return undefined;
    const target = fs.readlinkSync(from);
    return target === path.join(this.original, file) ? undefined : target;
  }

  private addAround(start: string): void {
    // At least as many as there are already, so that the number of restarts grows with the logarithm.
    let entries = Math.max(NEARBY_ENTRIES, this.paths.size);
    let bytes = entries * (NEARBY_BYTES / NEARBY_ENTRIES);
    const queue = [start];
    for (const folder of queue)
      for (const name of namesIn(path.join(this.tree, folder))) {
        const file = path.join(folder, name);
        const isNew = !this.paths.has(file);
        if (isNew && entries-- <= 0) return;
        const status = isNew && name.startsWith('.git') ? undefined : this.statusOf(file);
        if (!status || this.linkTarget(file) || (isNew && status.size > bytes)) continue;
        if (isNew) bytes -= status.size;
        if (status.isDirectory()) queue.push(file);
        this.paths.add(file);
      }
  }
}

export class PrivateCopy {
  private readonly paths: ReadonlySet<string>;
  /** Known not to be in the mirror. */
  private readonly newFiles = new Set<string>();

  constructor(
    private readonly selection: Selection,
    readonly root: string,
  ) {
    this.paths = new Set(selection.paths);
    this.restore('');
  }

  get isOutdated(): boolean {
    return this.paths.size !== this.selection.paths.size;
  }

  /** Puts a file or folder back as it was at first. */
  restore(file: string): void {
    // What the program made in the place of a folder may lead anywhere, so the way there is checked from the top.
    const changed = foldersAbove(file).find((folder) => !this.isRealFolder(folder)) ?? file;
    removeTree(path.join(this.root, changed));
    if (this.newFiles.has(changed)) return;
    if (changed === '' || this.paths.has(path.dirname(changed).replace(/^\.$/, ''))) this.populate(changed);
  }

  private isRealFolder(folder: string): boolean {
    const status = unlessUnreadable(() => fs.lstatSync(path.join(this.root, folder), { throwIfNoEntry: false }));
    return this.paths.has(folder) && status?.isDirectory() === true;
  }

  private populate(file: string): void {
    const { selection, root } = this;
    const [from, to] = [path.join(selection.tree, file), path.join(root, file)];
    const target = selection.linkTarget(file);
    if (target) {
      const home = [selection.tree, selection.original].find((folder) => isWithin(folder, target));
      return fs.symlinkSync(home ? root + target.slice(home.length) : target, to);
    }
    const status = selection.statusOf(file);
    if (!status) return void this.newFiles.add(file);
    const isCopied = this.paths.has(file) && unlessUnreadable(() => (fs.accessSync(from, fs.constants.R_OK), true));
    if (isCopied && status.isDirectory()) {
      fs.mkdirSync(to);
      for (const name of namesIn(from)) this.populate(path.join(file, name));
    } else if (isCopied && status.isFile()) {
      fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
      const { atime, mtime } = statOf(path.join(selection.original, file)) ?? status;
      fs.utimesSync(to, atime, mtime);
    } else fs.symlinkSync(from, to);
  }
}
