import fs from 'node:fs';
import path from 'node:path';
import { seemsToDefine } from './c-text';
import { isHeader, isWithin, remove, stampOf, statOf, textOf, unique } from './files';
import type { Mirror } from './mirror';
import type { Store } from './state';

/** How to compile a file. The first word names the compiler. */
export interface Recipe {
  cwd: string;
  command: [string, ...string[]];
}

export interface Compilation extends Recipe {
  /** Absolute. */
  source: string;
  /** The build file of the project that made it. */
  project?: string;
  /** Indexes into `State.inputs`. */
  inputs: number[];
  /** Going by its text, once that has been asked. */
  hasMain?: boolean;
}

const MARK = 'ordeal-mark:';
const ID_LENGTH = 24;

/** An id starts with the seconds and nanoseconds at which its compilation began. */
const startOf = (id: string): number => parseInt(id.slice(0, 8), 16) * 1000 + parseInt(id.slice(8, 16), 16) / 1e6;

/** The ids of the compilations that went into an object, a library or a program. */
export function marksIn(bytes: Buffer): string[] {
  const ids = [];
  for (let at = 0; (at = bytes.indexOf(MARK, at)) >= 0;) {
    at += MARK.length;
    ids.push(bytes.toString('latin1', at, at + ID_LENGTH));
  }
  return unique(ids);
}

/** The prerequisites of the first rule in a compiler's dependency file. */
export function parseDependencies(text: string): string[] {
  const [rule = ''] = text.replaceAll('\\\n', ' ').split('\n', 1);
  const words = rule.slice(rule.search(/:( |$)/) + 1).match(/(?:\\ |[^ ])+/g) ?? [];
  return words.map((word) => word.replace(/\\([ #:])|\$(\$)/g, '$1$2'));
}

/** The compilations whose inputs are all as they were. Anything with a mark that is not listed here is out of date. */
export class Ledger {
  #namesakes = new Map<string, number>();

  constructor(
    private readonly store: Store,
    private readonly mirror: Mirror,
    private readonly records: string,
  ) {}

  get(id: string): Compilation | undefined {
    return this.store.state.compilations.get(id);
  }

  ofProject(project: string): string[] {
    return [...this.store.state.compilations].flatMap(([id, compilation]) =>
      compilation.project === project ? id : [],
    );
  }

  /** Forgets a project's compilations but for these. Each source keeps one, for a build may remove all that it made. */
  retain(project: string, ids: string[]): void {
    const kept = new Set(ids);
    const sources = new Set(ids.map((id) => this.get(id)?.source));
    for (const id of this.ofProject(project).filter((other) => !kept.has(other))) {
      const source = this.get(id)?.source ?? '';
      if (sources.has(source) || !this.mirror.sourcePath(source)) this.forget(id);
      sources.add(source);
    }
  }

  forget(id: string): void {
    this.store.state.compilations.delete(id);
  }

  /** The absolute path of the source that has `main`, among these compilations. */
  mainOf(ids: string[]): string | undefined {
    const compilations = ids.flatMap((id) => this.get(id) ?? []);
    return compilations.find((one) => (one.hasMain ??= seemsToDefine(textOf(one.source), 'main')))?.source;
  }

  /** The absolute paths of all that these compilations read. */
  inputsOf(ids: string[]): string[] {
    const indexes = new Set<number>();
    for (const id of ids) for (const index of this.get(id)?.inputs ?? []) indexes.add(index);
    return [...indexes].flatMap((index) => this.store.state.inputs[index]?.path ?? []);
  }

  /** Forgets the compilations that read a file which has changed since. Returns whether there were any. */
  sweep(): boolean {
    this.#namesakes = new Map();
    for (const header of this.mirror.files(isHeader).map((file) => path.basename(file)))
      this.#namesakes.set(header, (this.#namesakes.get(header) ?? 0) + 1);

    const { inputs, compilations } = this.store.state;
    const changed = new Set<number>();
    for (const [index, input] of inputs.entries()) {
      const stamp = this.stamp(input.path);
      if (stamp !== input.stamp) changed.add(index);
      input.stamp = stamp;
    }
    if (changed.size === 0) return false;
    this.store.touch();
    const before = compilations.size;
    for (const [id, compilation] of compilations)
      if (compilation.inputs.some((index) => changed.has(index))) compilations.delete(id);
    return compilations.size < before;
  }

  /** Drops what an interrupted build left: its sources may have changed since. */
  discardRecords(): void {
    for (const name of fs.readdirSync(this.records)) remove(path.join(this.records, name));
  }

  /** Takes in the records of finished compilations. */
  absorb(project?: string): void {
    const { inputs, compilations } = this.store.state;
    const indexes = new Map(inputs.map((input, index) => [input.path, index]));
    const indexOf = (file: string): number => {
      if (!indexes.has(file)) indexes.set(file, inputs.push({ path: file, stamp: this.stamp(file) }) - 1);
      return indexes.get(file) ?? -1;
    };
    const firstRead = new Map<string, number>();
    for (const { id, cwd, words } of this.take('.compiled')) {
      const [source = '', name = '', ...options] = words;
      const dependencyFile = path.join(this.records, `${id}.d`);
      const files = unique([source, ...parseDependencies(textOf(dependencyFile))]).map((file) =>
        path.resolve(cwd, file),
      );
      remove(dependencyFile);
      for (const file of files) firstRead.set(file, Math.min(startOf(id), firstRead.get(file) ?? Infinity));
      compilations.set(id, {
        cwd,
        command: [name, ...options],
        project,
        source: path.resolve(cwd, source),
        inputs: files.map(indexOf),
      });
      this.store.touch();
    }
    // A file outside the mirror may have been saved after the compiler read it.
    for (const [file, readAt] of firstRead)
      if (!isWithin(this.mirror.tree, file) && (statOf(file)?.ctimeMs ?? 0) > readAt)
        inputs[indexOf(file)] = { path: file, stamp: '' };
  }

  /** The compiler commands that have failed since the last call, as the build gave them. */
  takeFailures(): { cwd: string; words: string[] }[] {
    return this.take('.failed');
  }

  private take(extension: string): { id: string; cwd: string; words: string[] }[] {
    const names = fs.readdirSync(this.records).filter((name) => name.endsWith(extension));
    return names.map((name) => {
      const file = path.join(this.records, name);
      const [cwd = '', ...words] = textOf(file).split('\0').slice(0, -1);
      remove(file);
      return { id: path.basename(name, extension), cwd, words };
    });
  }

  /** A new header can hide one of the same name, so their number is part of the stamp. */
  private stamp(file: string): string {
    return `${stampOf(statOf(file))}:${this.#namesakes.get(path.basename(file)) ?? 0}`;
  }
}
