import path from 'node:path';
import { CONFIG_FILE, globMatcher } from '../config/config';
import { UserError } from '../user-error';
import { isC } from './files';
import type { Loose } from './loose/loose';
import { prebuiltProgram } from './prebuilt';
import { answersTo, type Candidate, namesOf } from './select';
import type { Site } from './site';

/** Applies the targets of `ordeal.json` to the programs that were found. */
export class Targets {
  constructor(
    private readonly site: Site,
    private readonly loose: Loose,
  ) {}

  /** Gives each program the name and the scenarios of the targets that mean it. */
  named(candidates: Candidate[]): Candidate[] {
    const targets = Object.entries(this.site.config.targets).filter(
      ([, target]) => !target.sources && !target.executable,
    );
    return candidates.flatMap((candidate) => {
      const meaning = targets.filter(([name, target]) => answersTo(candidate, target.program ?? name));
      const aliases = [candidate.name, ...candidate.aliases];
      return meaning.length > 0
        ? meaning.map(([name, target]) => ({ ...candidate, name, aliases, target }))
        : candidate;
    });
  }

  /** The targets that list their own sources; with `file`, those of them that are made from it. */
  async listed(file?: string): Promise<Candidate[]> {
    const candidates = [];
    for (const [name, target] of Object.entries(this.site.config.targets)) {
      if (!target.sources) continue;
      const files = this.loose.catalogue.sources.filter(globMatcher(target.sources.map((glob) => `./${glob}`)));
      if (files.length === 0)
        throw new UserError(
          `"targets.${name}.sources" in ${CONFIG_FILE} matches no file. Give globs relative to the workspace.`,
        );
      if (file && isC(file) && !files.includes(file)) continue;
      const candidate = { ...(await this.loose.programOf(name, files)), target };
      if (!file || candidate.files.includes(file)) candidates.push(candidate);
    }
    return candidates;
  }

  /** The targets that are not among the workspace's programs: prebuilt ones, and C files that its build leaves out. */
  async beyond(found: Candidate[]): Promise<Candidate[]> {
    const candidates = [];
    for (const [name, target] of Object.entries(this.site.config.targets)) {
      if (found.some((candidate) => candidate.target === target)) continue;
      const program = path.normalize(target.program ?? name);
      const candidate = target.executable
        ? prebuiltProgram(this.site, path.resolve(this.site.mirror.workspace, target.executable), name)
        : this.loose.catalogue.sources.includes(program) && (await this.loose.ownProgram(program));
      if (!candidate) {
        const choices = found.length > 0 ? `one of ${namesOf(found).join(', ')}, or ` : '';
        throw new UserError(
          `"targets.${name}" in ${CONFIG_FILE} names no program of the workspace. Set its "program" to ${choices}a C file that has a main.`,
        );
      }
      candidates.push({ ...candidate, name, target });
    }
    return candidates;
  }
}
