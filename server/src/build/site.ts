import fs from 'node:fs';
import { cacheFolder } from '../cache-folder';
import type { Config } from '../config/config';
import type { Notice, TortureRequest } from '../model';
import { hookPools } from '../pools/hooks';
import { Sources } from '../source/sources';
import type { Slot } from './cache';
import { isCode } from './files';
import { Ledger } from './ledger';
import { Mirror } from './mirror';
import { effectOf } from './project/changes';
import { Store } from './state';
import { linkSurroundings } from './surroundings';
import { Toolbox } from './toolbox';

/** The parts of one build, around its slot in the cache. */
export class Site {
  readonly store: Store;
  readonly mirror: Mirror;
  readonly tools: Toolbox;
  readonly ledger: Ledger;
  readonly sources: Sources;
  notices: Notice[] = [];

  constructor(
    slot: Slot,
    realWorkspace: string,
    request: TortureRequest,
    readonly config: Config,
    signal: AbortSignal | undefined,
  ) {
    this.store = new Store(slot.folder);
    this.mirror = new Mirror(request.workspace, realWorkspace, slot.folder, this.store, request.unsaved ?? new Map());
    this.tools = new Toolbox(slot.folder, this.store, this.mirror, config, request.unconfined ?? false, signal);
    this.ledger = new Ledger(this.store, this.mirror, this.tools.records);
    this.sources = new Sources(request.workspace, request.unsaved);
  }

  /** Mirrors the workspace, with all the code under the `whole` folders, and forgets what is no longer up to date. */
  async sync(whole: string[]): Promise<void> {
    const { state } = this.store;
    const hasOtherTools = state.signature !== this.tools.signature() || this.tools.hasCompilerChanged();
    if (hasOtherTools || this.mirror.hasDivertedFolder()) this.wipe();
    const cache = fs.realpathSync.native(cacheFolder());
    const scope = { pinned: state.pinned, whole, projects: [...state.projectRoots], cache };
    const changes = this.mirror.sync(scope);
    if (changes.some(({ file, before, after }) => isCode(file) && !(before && after))) state.needs.clear();
    const effect = effectOf(this, changes);
    if (effect === 'build') this.outdateProjects();
    if (effect === 'clean') {
      this.wipe();
      this.mirror.sync(scope);
    }
    linkSurroundings(this.mirror.tree, this.mirror.original, state.annexes);
    this.ledger.discardRecords();
    this.sweep();
    await hookPools(this.mirror, this.config);
  }

  sweep(): void {
    if (this.ledger.sweep()) this.outdateProjects();
  }

  private outdateProjects(): void {
    for (const project of this.store.state.projects.values()) project.isCurrent = false;
  }

  /** Throws away the mirror and all that was built. */
  wipe(): void {
    this.store.forgetResults();
    this.mirror.clear();
    this.tools.reset();
    this.store.state.signature = this.tools.signature();
  }

  /** Waits until no tool is running, and saves what was built. */
  async finish(): Promise<void> {
    await this.tools.settle();
    this.store.save();
  }

  /** The workspace's files among the inputs of these compilations. */
  filesOf(ids: string[]): string[] {
    return this.ledger
      .inputsOf(ids)
      .flatMap((file) => this.mirror.sourcePath(file) ?? [])
      .sort();
  }

  note(message: string): void {
    if (!this.notices.some((notice) => notice.message === message)) this.notices.push({ code: 'build', message });
  }
}
