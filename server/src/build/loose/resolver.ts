import path from 'node:path';
import { seemsToDefine } from '../c-text';
import { BuildError } from '../diagnostics';
import { digest, distance, isC, isHeader, stem, unique } from '../files';
import type { Site } from '../site';
import type { Catalogue } from './catalogue';
import { hasMain, type ObjectFile, type Objects } from './objects';

/** Objects that belong together, and the symbols that they still lack. */
class Group {
  readonly objects: ObjectFile[] = [];
  readonly #defined = new Set<string>();
  readonly #wanted = new Set<string>();

  add(object: ObjectFile): void {
    this.objects.push(object);
    for (const name of object.exports) this.#defined.add(name);
    for (const name of object.imports) this.#wanted.add(name);
  }

  has(file: string): boolean {
    return this.objects.some((object) => object.file === file);
  }

  wants(name: string): boolean {
    return this.#wanted.has(name) && !this.#defined.has(name);
  }

  clashesWith(object: ObjectFile): boolean {
    return object.exports.some((name) => this.#defined.has(name));
  }

  /** Each symbol that neither the group nor the C library defines, with an object that asks for it. */
  missing(): Map<string, ObjectFile> {
    const pairs = this.objects.flatMap((object) => object.missing.map((name) => [name, object] as const));
    return new Map(pairs.filter(([name]) => this.wants(name)));
  }
}

/** Leaves out each object that clashes with the rest and adds nothing to them, as a link would an archive's member. */
function withoutRedundant(objects: ObjectFile[]): ObjectFile[] {
  const imported = new Set(objects.flatMap(({ imports }) => imports));
  const definitions = new Map<string, number>();
  const count = ({ exports }: ObjectFile, step: number): void =>
    exports.forEach((name) => definitions.set(name, (definitions.get(name) ?? 0) + step));
  for (const object of objects) count(object, 1);
  return objects.filter((object, index) => {
    const isRedundant = index > 0 && object.exports.every((name) => !imported.has(name) || definitions.get(name) !== 1);
    if (isRedundant) count(object, -1);
    return !isRedundant;
  });
}

/** Works out from symbol tables which files make up a program. Text only decides which files are worth compiling. */
export class Resolver {
  #sourcesByStem?: Map<string, string[]>;

  constructor(
    private readonly site: Site,
    private readonly catalogue: Catalogue,
    private readonly objects: Objects,
    /** Files that win when several define a symbol. */
    private readonly preferred: ReadonlySet<string>,
  ) {}

  /** The object and all of the workspace that it needs. Throws if a file that it needs does not compile. */
  async gather(root: ObjectFile): Promise<ObjectFile[]> {
    const { needs } = this.site.store.state;
    const key = digest(root.path, [...this.preferred]);
    const last = needs.get(key) ?? [];
    const group = new Group();
    group.add(root);
    const searched = new Set<string>();
    const companions = new Set<string>();
    for (let seen = 0; seen < group.objects.length;) {
      const added = group.objects.slice(seen);
      seen = group.objects.length;
      for (const object of added) for (const file of this.companionsOf(object)) companions.add(file);
      await this.takeLikely(group, unique([...last, ...companions]));
      if (group.objects.length === seen) await this.search(group, searched);
    }
    const files = group.objects.slice(1).map(({ file }) => file);
    if (files.join() !== last.join()) {
      needs.set(key, files);
      this.site.store.touch();
    }
    return withoutRedundant(group.objects);
  }

  /** The files with a `main` that may use this file, directly or through others. */
  async usersOf(file: string): Promise<{ mains: ObjectFile[]; broken: Map<string, BuildError> }> {
    const { sources, headers } = this.catalogue;
    const mains: ObjectFile[] = [];
    const broken = new Map<string, BuildError>();
    const reached = new Set([file]);
    for (let wave = [file]; wave.length > 0;) {
      const compilable = wave.filter((user) => !isHeader(user));
      const names: string[] = [];
      for (const [index, object] of (
        await Promise.all(compilable.map((user) => this.objects.compile(user)))
      ).entries()) {
        if (object instanceof BuildError) broken.set(compilable[index] ?? '', object);
        else if (!hasMain(object)) names.push(...object.exports);
        else if (isC(object.file)) mains.push(object);
      }
      const basenames = new Set(wave.map((user) => path.basename(user)));
      const includesOne = (other: string): boolean =>
        this.catalogue.includedNames(other).some((name) => basenames.has(name));
      const mentionsOne = (other: string): boolean => names.some((name) => this.catalogue.mentions(other, name));
      wave = [...sources, ...headers].filter(
        (other) => !reached.has(other) && (includesOne(other) || mentionsOne(other)),
      );
      for (const user of wave) reached.add(user);
    }
    return { mains, broken };
  }

  /** For each of the workspace's headers that the object includes, the nearest source of the same name. */
  private companionsOf(object: ObjectFile): string[] {
    return this.site.filesOf([object.id]).flatMap((header) => {
      const namesakes = isHeader(header) ? this.sourcesCalled(stem(header)) : [];
      const isPreferred = (file: string): number => Number(this.preferred.has(file));
      return namesakes
        .toSorted((a, b) => isPreferred(b) - isPreferred(a) || distance(header, a) - distance(header, b))
        .slice(0, 1);
    });
  }

  private sourcesCalled(name: string): string[] {
    if (!this.#sourcesByStem) {
      this.#sourcesByStem = new Map();
      for (const file of this.catalogue.sources)
        this.#sourcesByStem.set(stem(file), [...this.sourcesCalled(stem(file)), file]);
    }
    return this.#sourcesByStem.get(name) ?? [];
  }

  /** These files may even define what the C library does too, as a project's own `getline` would. */
  private async takeLikely(group: Group, files: string[]): Promise<void> {
    const taken = new Set(group.objects.map(({ file }) => file));
    const others = files.filter((file) => !taken.has(file));
    const objects = await Promise.all(others.map((file) => this.objects.compile(file)));
    for (const [index, object] of objects.entries()) {
      if (object instanceof BuildError) {
        const text = this.catalogue.text(others[index] ?? '');
        const wanted = group.objects.flatMap(({ imports }) => imports).filter((name) => group.wants(name));
        if (wanted.some((name) => seemsToDefine(text, name))) throw object;
      } else if (!hasMain(object) && object.exports.some((name) => group.wants(name))) {
        group.add(object);
      }
    }
  }

  /** Looks through the workspace for each missing symbol that has not been looked for yet. */
  private async search(group: Group, searched: Set<string>): Promise<void> {
    const searches = [...group.missing()]
      .filter(([name]) => !searched.has(name))
      .map(([name, asker]) => ({ name, files: this.candidates(name, asker.file).filter((file) => !group.has(file)) }));
    await Promise.all(searches.flatMap(({ files }) => (files[0] ? [this.objects.compile(files[0])] : [])));
    for (const { name, files } of searches) {
      searched.add(name);
      const provider = group.wants(name) && (await this.provider(group, name, files));
      if (provider) group.add(provider);
    }
  }

  private async provider(group: Group, name: string, files: string[]): Promise<ObjectFile | undefined> {
    let clashing: ObjectFile | undefined;
    for (const file of files) {
      const object = await this.objects.compile(file);
      if (object instanceof BuildError) {
        // Going on would quietly link an old twin of the file that is being edited.
        const text = this.catalogue.text(file);
        if (seemsToDefine(text, name) && !seemsToDefine(text, 'main')) throw object;
      } else if (!hasMain(object) && object.exports.includes(name)) {
        if (!group.clashesWith(object)) return object;
        clashing ??= object;
      }
    }
    return clashing;
  }

  /** The files that mention a symbol, likeliest first. */
  private candidates(name: string, asker: string): string[] {
    const { catalogue } = this;
    const ownHeaders = new Set(catalogue.headers.map((header) => path.basename(header)));
    const askersHeaders = catalogue.includedNames(asker).filter((header) => ownHeaders.has(header));
    const score = (file: string): number =>
      Number(seemsToDefine(catalogue.text(file), name)) * 1e6 +
      Number(this.preferred.has(file)) * 1e5 +
      Number(catalogue.includedNames(file).some((header) => askersHeaders.includes(header))) * 1e4 -
      distance(asker, file) * 100 -
      // Of "list.c" and "list_old.c", the plainer name is the likelier.
      path.basename(file).length / 10;
    return catalogue.sources
      .filter((file) => catalogue.mentions(file, name))
      .map((file) => ({ file, score: score(file) }))
      .sort((a, b) => b.score - a.score)
      .map(({ file }) => file);
  }
}
