import fs from 'node:fs';
import path from 'node:path';
import type { Unsaved } from '../model';
import { readElf } from '../binary/elf';
import { removeTree } from '../confine/scratch';
import { withoutHooks } from '../pools/hooks';
import type { PoolFacts } from '../pools/types';
import { withoutCompilerPaths } from './compilers';
import { foldersAbove, isBuildFile, isCode, isLinkable, isWithin, remove } from './files';
import { stampOf, statOf, unique, unlessUnreadable } from './files';
import type { Store } from './state';
import { surroundingsIn, treeIn } from './surroundings';
import { type Scope, survey, type Treatment } from './survey';

export interface MirrorEntry {
  /** A `product` is something that the user's own build made. It is `lent`, as a link, only while that is harmless. */
  kind: 'folder' | 'copy' | 'link' | 'alias' | 'product' | 'lent';
  /** The original's stamp, or an alias's target. Empty if the contents must be compared next time. */
  stamp: string;
  /** For a C source that has been looked at since it was copied. */
  pools?: PoolFacts;
}

export interface Change {
  file: string;
  before?: MirrorEntry;
  after?: MirrorEntry;
}

const MAX_DATA_FILE_BYTES = 4 * 1024 ** 2;
const MAX_DATA_BYTES = 32 * 1024 ** 2;
/** File systems with coarse clocks give two writes this close together the same stamp. */
const SAME_STAMP_MS = 2000;
const BYPRODUCT = /\.(lo|la|gch|pch|gcno|gcda)$|(^|\/)(CMakeCache\.txt|\.ninja_(log|deps))$/;

function isProduct(file: string, bytes: Buffer): boolean {
  const start = bytes.toString('latin1', 0, 300);
  return start.startsWith('\x7fELF') || (file.endsWith('.d') && /^[^\n]*\.o( [^\n]*)?:/.test(start));
}

/** The workspace's private copy, in which everything is built. Paths are workspace-relative unless named otherwise. */
export class Mirror {
  readonly tree: string;
  readonly #surroundings: string;
  readonly #spellings: RegExp;
  #dataBytes = 0;

  constructor(
    /** The workspace as the user names it, and its real path. */
    readonly workspace: string,
    readonly original: string,
    private readonly slotFolder: string,
    private readonly store: Store,
    private readonly unsaved: Unsaved,
  ) {
    this.tree = treeIn(slotFolder);
    this.#surroundings = surroundingsIn(slotFolder);
    const spellings = unique([workspace, original]).map((folder) =>
      folder.replace(/[^\w/]/gu, (c) => `\\u{${c.codePointAt(0)?.toString(16)}}`),
    );
    this.#spellings = new RegExp(`(?<=^|[\\s"'=,:(]|-[IL])(?:${spellings.join('|')})(?=$|[/\\s"',:)])`, 'gu');
  }

  get entries(): Map<string, MirrorEntry> {
    return this.store.state.entries;
  }

  /** The files with a name of which `test` approves. */
  files(test: (file: string) => boolean): string[] {
    return [...this.entries].flatMap(([file, { kind }]) => (kind === 'copy' && test(file) ? [file] : []));
  }

  /** The absolute path by which builds know a file. Files that are not mirrored are read where they are. */
  pathOf(file: string): string {
    return path.resolve(isWithin('', file) || this.isInAnnex(file) ? this.tree : this.workspace, file);
  }

  isInAnnex(file: string): boolean {
    return file.startsWith('../') && this.roots.some((root) => isWithin(root, file));
  }

  /** The folders that are mirrored: the workspace, then its annexes. */
  get roots(): string[] {
    return ['', ...this.store.state.annexes];
  }

  /** A build may put a link in a folder's place. Nothing may be written through it: this process is not confined. */
  private isDiverted(folder: string): boolean {
    return (
      unlessUnreadable(() => fs.lstatSync(this.pathOf(folder), { throwIfNoEntry: false }))?.isSymbolicLink() ?? false
    );
  }

  hasDivertedFolder(): boolean {
    return [...this.entries].some(([file, { kind }]) => kind === 'folder' && this.isDiverted(file));
  }

  /** Throws away all that is in the mirror. */
  clear(): void {
    removeTree(surroundingsIn(this.slotFolder));
    for (const root of this.roots) fs.mkdirSync(this.pathOf(root), { recursive: true });
  }

  /** Makes the paths in `text` that lead into the workspace lead into the mirror. */
  redirect(text: string): string {
    return text.replace(this.#spellings, (found, offset: number) =>
      text.startsWith(this.tree, offset) ? found : this.tree,
    );
  }

  /** Makes commands use the mirror and the stand-ins, even where they give absolute paths. */
  adaptCommand(text: string): string {
    return withoutCompilerPaths(this.redirect(text));
  }

  /** The workspace's file for an absolute path in the mirror or in the workspace. Generated files have none. */
  sourcePath(absolute: string): string | undefined {
    // Asked of every system header that a program includes, and normalising is slow.
    const normal = /\/[./]/.test(absolute) ? path.normalize(absolute) : absolute;
    if (isWithin(this.tree, normal)) {
      const file = normal.slice(this.tree.length + 1);
      const isLinked = (folder: string): boolean => ['link', 'alias'].includes(this.entries.get(folder)?.kind ?? '');
      return this.entries.has(file) || foldersAbove(file).some(isLinked) ? file : undefined;
    }
    // A path may leave the mirror and come back by the workspace's own name.
    if (isWithin(this.#surroundings, normal))
      return this.sourcePath(path.resolve(this.original, path.relative(this.tree, normal)));
    if (isWithin(this.slotFolder, normal)) return undefined;
    const root = [this.original, this.workspace].find((folder) => isWithin(folder, normal));
    return root && path.relative(root, normal);
  }

  /** Brings the mirror up to date. Files whose contents are the same are not written. */
  sync(scope: Scope): Change[] {
    const pinned = new Set([...scope.pinned, ...this.unsaved.keys()].filter((file) => isWithin('', file)));
    const treatments = survey(this.original, { ...scope, pinned });
    for (const annex of this.store.state.annexes) {
      const whole = { ...scope, pinned: [], whole: [], projects: [''] };
      for (const [file, treatment] of survey(path.join(this.original, annex), whole))
        treatments.set(`${annex}/${file}`, treatment);
    }
    for (const file of this.unsaved.keys()) {
      if (!isWithin('', file) || foldersAbove(file).some((folder) => treatments.get(folder) === 'alias')) continue;
      for (const folder of foldersAbove(file).slice(1)) treatments.set(folder, 'folder');
      treatments.set(file, 'file');
    }

    const changes: Change[] = [];
    for (const [file, before] of [...this.entries].reverse()) {
      const treatment = treatments.get(file);
      if (treatment && (treatment === 'folder') === (before.kind === 'folder')) continue;
      this.store.invalidate();
      if (before.kind !== 'product') remove(this.pathOf(file));
      this.entries.delete(file);
      changes.push({ file, before });
    }
    this.#dataBytes = 0;
    for (const [file, treatment] of treatments) {
      const before = this.entries.get(file);
      if (this.update(file, treatment, pinned.has(file))) changes.push({ file, before, after: this.entries.get(file) });
    }
    return changes;
  }

  /** Shows those of the user's own build products that nothing here has made. Returns them. */
  lend(test: (file: string) => boolean): string[] {
    const files = [...this.entries].filter(
      ([file, { kind }]) => kind === 'product' && !BYPRODUCT.test(file) && test(file),
    );
    return files.flatMap(([file, { stamp }]) => {
      if (statOf(this.pathOf(file)) || !statOf(path.dirname(this.pathOf(file)))) return [];
      this.place(file, { kind: 'lent', stamp }, (to) => fs.symlinkSync(path.join(this.original, file), to));
      return [file];
    });
  }

  /** Takes lent products away again, so that a build cannot mistake them for its own. */
  recall(test: (file: string) => boolean): void {
    for (const [file, { kind, stamp }] of this.entries)
      if (kind === 'lent' && test(file)) this.place(file, { kind: 'product', stamp }, () => {});
  }

  /** Every byte that reaches the mirror passes through here. A rewrite must keep the lines where they are. */
  private adapt(file: string, bytes: Buffer): Buffer {
    if (!isBuildFile(file) && !file.endsWith('.sh')) return bytes;
    const text = bytes.toString();
    const adapted = this.adaptCommand(text);
    return adapted === text ? bytes : Buffer.from(adapted);
  }

  private place(file: string, entry: MirrorEntry, make: (to: string) => void): true {
    const to = this.pathOf(file);
    if (foldersAbove(file).some((folder) => this.isDiverted(folder))) return true;
    this.store.invalidate();
    remove(to);
    // A build's "clean" step may have removed the folder.
    fs.mkdirSync(path.dirname(to), { recursive: true });
    make(to);
    this.entries.set(file, entry);
    return true;
  }

  /** Returns whether anything changed. */
  private update(file: string, treatment: Treatment, isPinned: boolean): boolean {
    const from = `${this.original}/${file}`;
    const before = this.entries.get(file);
    const link = (kind: 'link' | 'alias', stamp: string, target: string): boolean =>
      (before?.kind !== kind || before.stamp !== stamp) &&
      this.place(file, { kind, stamp }, (to) => fs.symlinkSync(target, to));

    if (treatment === 'link') return link('link', '', from);
    if (treatment === 'alias') {
      const target = this.redirect(unlessUnreadable(() => fs.readlinkSync(from)) ?? from);
      return link('alias', target, target);
    }
    if (treatment === 'folder') {
      if (before) return false;
      this.store.invalidate();
      this.entries.set(file, { kind: 'folder', stamp: '' });
      return statOf(this.pathOf(file))?.isDirectory() ?? this.place(file, { kind: 'folder', stamp: '' }, fs.mkdirSync);
    }

    const status = statOf(from);
    const unsaved = this.unsaved.get(file);
    if (unsaved !== undefined) return this.copy(file, Buffer.from(unsaved), '', status);
    const stamp = stampOf(status);
    if (!status) return link('link', stamp, from);
    const isKnown = before?.stamp === stamp;
    if (isKnown && (before.kind === 'product' || before.kind === 'lent')) return false;
    const withhold = (): boolean => {
      if (before && before.kind !== 'product') return this.place(file, { kind: 'product', stamp }, () => {});
      this.entries.set(file, { kind: 'product', stamp });
      this.store.touch();
      return true;
    };
    if (isLinkable(file) || BYPRODUCT.test(file)) return withhold();
    if (!isPinned && !isCode(file) && !isBuildFile(file)) {
      const isHuge = status.size > MAX_DATA_FILE_BYTES || this.#dataBytes + status.size > MAX_DATA_BYTES;
      if (isHuge)
        return status.mode & 0o100 && unlessUnreadable(() => readElf(from)) ? withhold() : link('link', stamp, from);
      this.#dataBytes += status.size;
    }
    // Programs that clean caches remove single files.
    if (isKnown && before.kind === 'copy' && (!isCode(file) || fs.existsSync(`${this.tree}/${file}`))) return false;
    const bytes = unlessUnreadable(() => fs.readFileSync(from));
    if (!bytes) return link('link', stamp, from);
    if (isProduct(file, bytes)) return withhold();
    return this.copy(file, bytes, Date.now() - status.ctimeMs < SAME_STAMP_MS ? '' : stamp, status);
  }

  private copy(file: string, contents: Buffer, stamp: string, status: fs.Stats | undefined): boolean {
    const bytes = this.adapt(file, contents);
    const before = this.entries.get(file);
    const mode = ((status?.mode ?? 0o644) & 0o777) | 0o400;
    const to = this.pathOf(file);
    const hasSameMode = before?.kind === 'copy' && ((statOf(to)?.mode ?? 0) & 0o777) === mode;
    if (hasSameMode && unlessUnreadable(() => withoutHooks(fs.readFileSync(to), before.pools?.hooks))?.equals(bytes)) {
      if (before.stamp !== stamp) this.store.touch();
      before.stamp = stamp;
      return false;
    }
    return this.place(file, { kind: 'copy', stamp }, () => {
      fs.writeFileSync(to, bytes);
      fs.chmodSync(to, mode);
      // Make must see first copies in the order of their originals, and an edit as newer than all that it has built.
      if (before || !status || status.mtimeMs >= Date.now()) return;
      // An empty file may be a stamp by which the user's own build says that it is done, so it is made older than all.
      fs.utimesSync(to, status.atime, bytes.length === 0 && !isCode(file) ? 1 : status.mtimeMs / 1000);
    });
  }
}
