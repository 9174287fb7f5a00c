import path from 'node:path';
import { readValue, writeValue } from './cache';
import type { Compiler } from './compilers';
import { remove } from './files';
import type { Remedy } from './flags';
import type { Compilation } from './ledger';
import type { LinkMemory } from './loose/linker';
import type { ObjectFile } from './loose/objects';
import type { MirrorEntry } from './mirror';
import type { Product } from './project/products';
import type { ProjectMemory } from './project/project';

const VERSION = 4;

/** What holds only for one set of flags and compilers. */
class Results {
  entries = new Map<string, MirrorEntry>();
  compilers = new Map<string, Compiler>();
  /** Every file that a compilation read, and its stamp at the time. */
  inputs: { path: string; stamp: string }[] = [];
  compilations = new Map<string, Compilation>();
  objects = new Map<string, ObjectFile>();
  /** For a loose file, the other files that it needed last time. */
  needs = new Map<string, string[]>();
  links = new Map<string, LinkMemory>();
  projects = new Map<string, ProjectMemory>();
  products = new Map<string, Product>();
  /** The marks that each removed archive had, until it has been made again. */
  members = new Map<string, string[]>();
}

/** Plain data: it is saved and read back without its class. */
class State extends Results {
  version = VERSION;
  signature = '';
  remedies: Remedy[] = [];
  /** Paths that are mirrored however bulky they are. */
  pinned = new Set<string>();
  /** Neighbours of the workspace that are mirrored too. */
  annexes = new Set<string>();
  /** Folders that a build system works in. */
  projectRoots = new Set<string>();
}

/** What a slot holds. A slot with no state file is emptied before use, so being killed can never leave a wrong one. */
export class Store {
  readonly state: State;
  hasChanged = false;
  #isSaved = true;
  readonly #file: string;

  constructor(slotFolder: string) {
    this.#file = path.join(slotFolder, 'state');
    const saved = readValue<State>(this.#file);
    this.state = saved?.version === VERSION ? saved : new State();
  }

  /** Notes a change that it does no harm to lose. */
  touch(): void {
    this.#isSaved = false;
    this.hasChanged = true;
  }

  /** Call before changing the slot in a way that makes the saved state untrue. */
  invalidate(): void {
    remove(this.#file);
    this.touch();
  }

  forgetResults(): void {
    this.invalidate();
    Object.assign(this.state, new Results());
  }

  save(): void {
    if (!this.#isSaved) writeValue(this.#file, this.state);
    this.#isSaved = true;
  }
}
