import path from 'node:path';
import { CONFIG_FILE } from '../../config/config';
import { UserError } from '../../user-error';
import { BuildError } from '../diagnostics';
import { foldersAbove, isC, isWithin } from '../files';
import type { Recipe } from '../ledger';
import type { Candidate } from '../select';
import type { Site } from '../site';
import type { Subject } from '../subject';
import { readDatabase } from './database';
import { mayBuild, systemsForFile, systemsForFolder } from './locate';
import { programsOf } from './programs';
import { hasCompileError, Project, StartOver } from './project';
import type { System } from './systems';

/** What the workspace's build systems make and know. */
export interface Projects {
  programs: Candidate[];
  recipes: ReadonlyMap<string, Recipe>;
  /** Whether a build system has decided what becomes of this file, if only by leaving it out. */
  covers: (file: string) => boolean;
}

const MAX_FRESH_STARTS = 4;

class Builder {
  /** By folder: the project that served, and its error if it got only part of the way. */
  readonly #outcomes = new Map<string, { project?: Project; error?: UserError }>();

  constructor(
    private readonly site: Site,
    private readonly subject: Subject,
  ) {}

  async build(): Promise<Projects> {
    const { site, subject } = this;
    const inFolders = subject.folders.flatMap((folder) => systemsForFolder(site, folder));
    const forFiles = subject.files.map((file) => ({ file, places: systemsForFile(site, file) }));
    for (const [system] of [...inFolders, ...forFiles.flatMap(({ places }) => places.slice(0, 1))])
      if (system) site.store.state.projectRoots.add(system.root);
    await site.sync(subject.folders);

    for (const systems of inFolders) {
      const root = systems[0]?.root ?? '';
      const isForC = site.mirror
        .files(isC)
        .some((file) => isWithin(root, file) || systems.some((system) => mayBuild(site, system, file)));
      const { error } = isForC ? await this.buildFolder(systems) : {};
      // A default goal may also run tests or make documents.
      const isPastLinking = error instanceof BuildError && !error.hasComplaints && this.programs().length > 0;
      if (error && isPastLinking) this.noteOtherFailure(error);
      else if (error) this.unlessDatabaseServes(root, error);
    }
    for (const { file, places } of forFiles) await this.buildFile(file, places);
    return this.result();
  }

  private async buildFile(file: string, places: System[][]): Promise<void> {
    let failure: { root: string; error: UserError } | undefined;
    for (const systems of places) {
      const { error } = await this.buildFolder(systems);
      if (this.programs().some(({ files }) => files.includes(file))) {
        if (error) this.noteOtherFailure(error);
        return;
      }
      const meant = systems.find((system) => mayBuild(this.site, system, file));
      if (error && meant) failure ??= { root: meant.root, error };
      else if (!error && this.compiles(file)) return;
    }
    if (failure) this.unlessDatabaseServes(failure.root, failure.error);
  }

  /** Tries a folder's systems in turn, until one compiles something or finds a fault in the code itself. */
  private async buildFolder(systems: System[]): Promise<{ project?: Project; error?: UserError }> {
    const { site } = this;
    const root = systems[0]?.root ?? '';
    const known = this.#outcomes.get(root);
    if (known) return known;
    if (!site.store.state.projectRoots.has(root)) {
      site.store.state.projectRoots.add(root);
      throw new StartOver();
    }

    const isVital = (file: string): boolean => this.subject.folders.length > 0 || this.subject.files.includes(file);
    const projects = systems
      .map((system) => new Project(site, system, isVital))
      .filter(({ memory }) => !memory.isSetAside);
    let outcome: { project?: Project; error?: UserError } = {};
    for (const [index, project] of projects.entries()) {
      const error = await project.build();
      if (!error && site.ledger.ofProject(project.key).length > 0) {
        for (const passedOver of projects.slice(0, index)) passedOver.memory.isSetAside = true;
        outcome = { project };
        break;
      }
      if (!error && project.key === CONFIG_FILE)
        throw new UserError(
          `"build" in ${CONFIG_FILE} compiled no C file. It must call cc, gcc or clang by name, not by a path.`,
        );
      if (error && !outcome.error) outcome = { project, error };
      if (error instanceof BuildError && hasCompileError(error.result)) break;
    }
    if (!outcome.project && systems[0])
      site.note(
        `${systems[0].file} compiled no C file, so the files were built without its flags. "build" in ${CONFIG_FILE} can name another command.`,
      );
    for (const file of outcome.project?.memory.borrowed ?? [])
      site.note(`${file} is used as it is, because the build has no rule for it. Its code is not checked.`);
    this.#outcomes.set(root, outcome);
    return outcome;
  }

  private noteOtherFailure({ failure }: UserError): void {
    const [problem] = failure.problems;
    const cause = problem?.message ?? failure.output?.trim().split('\n').at(-1) ?? failure.message;
    const message = `Another part of the build failed, so what it makes was not tested: ${cause}`;
    this.site.notices.push({ code: 'build', message, location: problem?.location });
  }

  private unlessDatabaseServes(root: string, error: UserError): void {
    const isInTheCode =
      error instanceof BuildError && error.hasComplaints && !/^CMake Error|meson\.build/m.test(error.result.output);
    if (isInTheCode || this.site.config.build || !readDatabase(this.site, root)) throw error;
    this.site.note(`compile_commands.json was used instead of the build system. ${error.message}`);
    this.#outcomes.set(root, {});
  }

  private served(): Project[] {
    return [...this.#outcomes.values()].flatMap(({ project }) => project ?? []);
  }

  private programs(): Candidate[] {
    return programsOf(this.site, new Map(this.served().map(({ key, memory }) => [key, memory.tests ?? []])));
  }

  private compiles(file: string): boolean {
    const ids = this.served().flatMap(({ key }) => this.site.ledger.ofProject(key));
    return this.site.filesOf(ids).includes(file);
  }

  private result(): Projects {
    const { site, subject } = this;
    const recipes = new Map<string, Recipe>();
    for (const id of this.served().flatMap(({ key }) => site.ledger.ofProject(key))) {
      const compilation = site.ledger.get(id);
      const file = compilation && site.mirror.sourcePath(compilation.source);
      if (file) recipes.set(file, compilation);
    }
    const roots = [...this.#outcomes]
      .filter(([, { project }]) => project && site.ledger.ofProject(project.key).length > 0)
      .map(([root]) => root);
    if (recipes.size > 0) {
      // A Makefile in a subfolder may build its neighbours.
      const folders = new Set([...recipes.keys()].map((file) => path.dirname(file)));
      const covers = (file: string): boolean =>
        roots.some((root) => isWithin(root, file)) || folders.has(path.dirname(file));
      return { programs: this.programs(), recipes, covers };
    }

    const folder = subject.folders[0] ?? foldersAbove(subject.files[0] ?? '').at(-1) ?? '';
    const database = site.config.build === false ? undefined : readDatabase(site, folder);
    if (!database) return { programs: [], recipes, covers: () => false };
    return {
      programs: [],
      recipes: database.recipes,
      covers: (file) => isWithin(database.root, file) && !database.recipes.has(file),
    };
  }
}

/** Mirrors the workspace, and runs the build systems that concern the subject. */
export async function buildProjects(site: Site, subject: Subject): Promise<Projects> {
  for (let starts = 0; ; starts++) {
    try {
      return await new Builder(site, subject).build();
    } catch (error) {
      if (!(error instanceof StartOver)) throw error;
      site.wipe();
      if (starts === MAX_FRESH_STARTS)
        throw new UserError(
          'The build keeps writing in folders that look like data. Set "build" in ordeal.json to a command that only compiles.',
        );
    }
  }
}
