import path from 'node:path';
import { globMatcher } from '../config/config';
import type { TortureRequest } from '../model';
import { UserError } from '../user-error';
import { seemsToDefine } from './c-text';
import { BuildError } from './diagnostics';
import { isC, isWithin, unique } from './files';
import { Loose } from './loose/loose';
import { prebuiltProgram } from './prebuilt';
import { buildProjects, type Projects } from './project/projects';
import { type Candidate, choose, pickByName } from './select';
import type { Site } from './site';
import { type Subject, subjectOf } from './subject';
import { Targets } from './targets';
import type { Unit } from './types';

export interface Discovery {
  candidates: Candidate[];
  units: Unit[];
}

const MAX_NAMED_FILES = 5;

function shortList(files: string[]): string {
  const rest = files.length - MAX_NAMED_FILES;
  return files.slice(0, MAX_NAMED_FILES).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** Finds the programs for a request: first those of targets and build systems, then those of loose files. */
class Finder {
  readonly #loose: Loose;
  readonly #targets: Targets;

  constructor(
    private readonly site: Site,
    private readonly request: TortureRequest,
    private readonly subject: Subject,
    private readonly projects: Projects,
  ) {
    this.#loose = new Loose(site, projects, subject.files);
    this.#targets = new Targets(site, this.#loose);
  }

  async find(): Promise<Discovery> {
    if (this.request.functions) return { candidates: [], units: await this.units(this.ownFiles()) };
    if (this.subject.folders.length > 0) return this.inFolders();
    const users = new Map<string, Candidate[]>();
    for (const file of this.subject.files) users.set(file, await this.usersOf(file));
    const orphans = this.subject.files.filter((file) => users.get(file)?.length === 0);
    return { candidates: choose(users, this.request.program), units: await this.units(orphans) };
  }

  private units(files: string[]): Promise<Unit[]> {
    return Promise.all(files.map((file) => this.#loose.unit(file)));
  }

  private isInFolders(file: string): boolean {
    return this.subject.folders.some((folder) => isWithin(folder, file));
  }

  /** The C files that the request names, less those that a build system leaves out of its own folder. */
  private ownFiles(): string[] {
    const { recipes, covers } = this.projects;
    const inFolders = this.#loose.catalogue.sources.filter((file) => isC(file) && this.isInFolders(file));
    const files = unique([...this.subject.files, ...inFolders.filter((file) => recipes.has(file) || !covers(file))]);
    if (files.length > 0) return files;
    const reason = this.site.mirror.files(isC).length > 0 ? ' that is not excluded' : '';
    throw new UserError(
      `There is nothing to torture: the folder has no C file${reason}. Name a folder with C files, a C file or an executable.`,
    );
  }

  private async usersOf(file: string): Promise<Candidate[]> {
    const built = this.projects.programs.filter(({ files }) => files.includes(file));
    const known = [...(await this.#targets.listed(file)), ...this.#targets.named(built)];
    if (known.length > 0) return known;
    const own = await this.#loose.ownProgram(file);
    if (own) return this.#targets.named([own]);
    const users = await this.#loose.programsUsing(file);
    return this.#targets.named(this.projects.covers(file) ? await this.thoseThatLink(users) : users);
  }

  /** Where there is a build system, a `main` that it leaves out is often left out for a reason. */
  private async thoseThatLink(candidates: Candidate[]): Promise<Candidate[]> {
    const linked = await Promise.all(candidates.map((candidate) => BuildError.caught(candidate.executable())));
    return candidates.filter((_, index) => !(linked[index] instanceof BuildError));
  }

  private async loosePrograms(files: string[]): Promise<Candidate[]> {
    const objects = await Promise.all(files.map((file) => this.#loose.objects.compile(file)));
    const programs = [];
    for (const [index, file] of files.entries()) {
      const object = objects[index];
      if (object instanceof BuildError && seemsToDefine(this.#loose.catalogue.text(file), 'main')) throw object;
      const program = await this.#loose.ownProgram(file);
      if (program) programs.push(program);
    }
    return programs;
  }

  /** The programs that a library's build leaves out, such as a test's `main` beside it. */
  private async strayPrograms(): Promise<Candidate[]> {
    const { catalogue } = this.#loose;
    const mains = catalogue.sources.filter(
      (file) => this.isInFolders(file) && seemsToDefine(catalogue.text(file), 'main'),
    );
    const programs = await Promise.all(mains.map((file) => BuildError.caught(this.#loose.ownProgram(file))));
    return this.thoseThatLink(
      programs.flatMap((program) => (!program || program instanceof BuildError ? [] : program)),
    );
  }

  private async inFolders(): Promise<Discovery> {
    const { programs, covers } = this.projects;
    const isExcluded = globMatcher(this.site.config.exclude);
    const isWanted = ({ main, files }: Candidate): boolean =>
      files.some((file) => this.isInFolders(file)) && !(files.some(isExcluded) && isExcluded(main?.() ?? '.'));
    const found = [...(await this.#targets.listed()), ...this.#targets.named(programs)].filter(isWanted);

    const sources = this.#loose.catalogue.sources.filter((file) => isC(file) && this.isInFolders(file));
    const unused = (): string[] => {
      const used = new Set(found.flatMap(({ files }) => files));
      return sources.filter((file) => !used.has(file));
    };
    found.push(...this.#targets.named(await this.loosePrograms(unused().filter((file) => !covers(file)))));
    if (found.length === 0 && sources.some(covers)) found.push(...this.#targets.named(await this.strayPrograms()));
    if (this.subject.folders.includes('')) found.push(...(await this.#targets.beyond(found)));

    if (found.length === 0) return { candidates: [], units: await this.units(this.ownFiles()) };
    if (this.request.program !== undefined) return { candidates: pickByName(found, this.request.program), units: [] };
    const left = unused();
    if (left.length > 0)
      this.site.note(
        `Not tested, because no program is made from them: ${shortList(left)}. Name one to torture its functions.`,
      );
    return { candidates: found, units: [] };
  }
}

export async function discover(site: Site, request: TortureRequest): Promise<Discovery> {
  const subject = subjectOf(request, site.mirror);
  if (subject.executable) {
    const program = prebuiltProgram(site, subject.executable);
    const target = Object.values(site.config.targets).find(
      ({ executable }) => executable && path.resolve(request.workspace, executable) === subject.executable,
    );
    await site.sync([]);
    return { candidates: [{ ...program, target }], units: [] };
  }
  for (const file of subject.files) site.store.state.pinned.add(file);
  return new Finder(site, request, subject, await buildProjects(site, subject)).find();
}
