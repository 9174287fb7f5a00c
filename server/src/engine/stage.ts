// The files that one lane's runs see: the mirror or a private copy of it, and a private temporary folder.
import fs from 'node:fs';
import path from 'node:path';
import { isWithin, statOf, unique } from '../build/files';
import type { Confinement } from '../confine/launcher';
import { removeTree } from '../confine/scratch';
import { PrivateCopy, type Selection } from './private-copy';
import type { Subject } from './types';

export class Stage {
  readonly temporary: string;
  readonly relativeCwd: string;
  private copy?: PrivateCopy;

  constructor(
    private readonly subject: Subject,
    private readonly selection: Selection,
    /** The scratch folder that it shares with other stages. */
    private readonly folder: string,
    private readonly number = 0,
  ) {
    this.temporary = path.join(folder, `tmp${number}`);
    this.relativeCwd = path.relative(selection.tree, subject.scenario.cwd);
    fs.mkdirSync(this.temporary);
  }

  /** Where the workspace is, for the program. */
  get base(): string {
    return this.copy?.root ?? this.selection.tree;
  }

  get cwd(): string {
    return path.join(this.base, this.relativeCwd);
  }

  get confinement(): Confinement {
    const { allow, unconfined } = this.subject;
    const writable = [this.temporary, ...(this.copy ? [this.copy.root] : []), ...allow.paths];
    return { writable, network: allow.network, unconfined };
  }

  /** The program has been seen to write where this stage has no copy. */
  get isOutdated(): boolean {
    return this.copy?.isOutdated ?? this.selection.paths.size > 0;
  }

  get args(): string[] {
    return this.subject.scenario.args.map((word) => this.argument(word));
  }

  get variables(): Record<string, string> {
    const given = Object.entries(this.subject.scenario.env).map(([name, value]) => [name, this.relocated(value)]);
    return { TMPDIR: this.temporary, PWD: this.cwd, ...(Object.fromEntries(given) as Record<string, string>) };
  }

  /** `setup` in native/shared/channel.h. */
  setup(preload: string): Buffer {
    const { build, allow, workspace } = this.subject;
    const { tree, original } = this.selection;
    const products = build.codeRoots.filter((root) => !isWithin(root, original) && !isWithin(original, root));
    const kept = [this.folder, ...allow.paths].flatMap((folder) => [folder, folder]);
    const moved = [[tree, this.base], ...products.map((root) => [root, root])];
    const homes = unique([workspace, original]).map((folder) => [folder, this.base]);
    const strings = [
      this.temporary,
      process.env.HOME ?? '',
      preload,
      ...build.codeRoots,
      this.base,
      '',
      ...kept,
      ...moved.flat(),
      ...homes.flat(),
    ];
    return Buffer.from(`${strings.join('\0')}\0\0`);
  }

  /** The mirror's path for one in the copy. */
  lastingPath(file: string): string {
    return isWithin(this.base, file) ? this.selection.tree + file.slice(this.base.length) : file;
  }

  renew(): void {
    // Under the workspace's own name, for programs that look at their folder's.
    const root = path.join(this.folder, `copy${this.number}`, path.basename(this.selection.original));
    fs.mkdirSync(path.dirname(root), { recursive: true });
    this.copy = new PrivateCopy(this.selection, root);
  }

  /** Whether putting these paths back would replace the folder that the lane's processes are in. */
  uproots(touched: string[]): boolean {
    return touched.some((file) => isWithin(this.base, file) && isWithin(file, this.cwd));
  }

  restore(touched: string[]): void {
    if (touched.some((file) => isWithin(this.temporary, file))) {
      fs.chmodSync(this.temporary, 0o700);
      for (const name of fs.readdirSync(this.temporary)) removeTree(path.join(this.temporary, name));
    }
    const { copy } = this;
    if (!copy) return;
    // Folders first: one that is put back brings its contents with it.
    for (const file of touched.filter((changed) => isWithin(copy.root, changed)).sort())
      copy.restore(file.slice(copy.root.length + 1));
  }

  /** System programs that the run starts know nothing of the runtime's redirection. */
  private relocated(word: string): string {
    if (!this.copy) return word;
    const [, option = '', file = ''] = /^(-[^=/]*=?)?(.*)$/s.exec(word)!;
    const { workspace, allow } = this.subject;
    if (allow.paths.some((allowed) => isWithin(allowed, file))) return word;
    const home = [this.selection.tree, workspace, this.selection.original].find((folder) => isWithin(folder, file));
    return home ? option + this.copy.root + file.slice(home.length) : word;
  }

  /** The mirror's neighbours are not the workspace's, so a path that climbs out is made absolute. */
  private argument(word: string): string {
    const climbsOut = word.startsWith('../') && !isWithin('', path.join(this.relativeCwd, word));
    const outside = climbsOut && path.join(this.selection.original, this.relativeCwd, word);
    return this.relocated(outside && statOf(outside) ? outside : word);
  }
}
