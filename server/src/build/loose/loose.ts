import { BuildError } from '../diagnostics';
import { isC, stem } from '../files';
import type { Projects } from '../project/projects';
import type { Candidate } from '../select';
import type { Site } from '../site';
import type { Unit } from '../types';
import { Catalogue } from './catalogue';
import { link } from './linker';
import { hasMain, type ObjectFile, Objects } from './objects';
import { Resolver } from './resolver';
import { makeUnit } from './unit';

/** Builds files that no build system links. */
export class Loose {
  readonly catalogue: Catalogue;
  readonly objects: Objects;
  readonly #resolver: Resolver;

  constructor(
    private readonly site: Site,
    projects: Projects,
    requested: string[],
  ) {
    this.catalogue = new Catalogue(site);
    this.objects = new Objects(site, this.catalogue, projects);
    this.#resolver = new Resolver(
      site,
      this.catalogue,
      this.objects,
      new Set([...requested, ...projects.recipes.keys()]),
    );
  }

  /** The program of a file that has a `main`. */
  async ownProgram(file: string): Promise<Candidate | undefined> {
    const object = isC(file) && (await this.objects.compile(file));
    return object && !(object instanceof BuildError) && hasMain(object) ? this.program(object) : undefined;
  }

  /** The programs that are made from a file that has no `main`, or that include it. */
  async programsUsing(file: string): Promise<Candidate[]> {
    const { mains, broken } = await this.#resolver.usersOf(file);
    const programs = [];
    for (const main of mains) {
      const program = await BuildError.caught(this.program(main));
      if (program instanceof BuildError) broken.set(main.file, program);
      else if (program.files.includes(file)) programs.push(program);
    }
    if (programs.length > 0) return programs;
    const own = broken.get(file);
    if (own) throw own;
    for (const other of broken.keys())
      this.site.note(`${other} may use ${file}, but was left out because it does not build.`);
    return [];
  }

  /** A program of exactly these files. */
  async programOf(name: string, files: string[]): Promise<Candidate> {
    return this.candidate(name, await Promise.all(files.map((file) => this.objects.require(file))));
  }

  unit(file: string): Promise<Unit> {
    return makeUnit(this.site, this.objects, this.#resolver, file);
  }

  private async program(main: ObjectFile): Promise<Candidate> {
    return this.candidate(main.file.slice(0, -'.c'.length), await this.#resolver.gather(main));
  }

  private candidate(name: string, objects: ObjectFile[]): Candidate {
    const main = objects.find(hasMain)?.file;
    const job = { key: `${name}\0${main}`, name: stem(`${name}.c`), objects };
    let linked: Promise<string> | undefined;
    return {
      name,
      aliases: [],
      main: () => main,
      files: this.site.filesOf(objects.map(({ id }) => id)),
      tests: [],
      executable: () => (linked ??= link(this.site, job).then(({ executable }) => executable)),
    };
  }
}
