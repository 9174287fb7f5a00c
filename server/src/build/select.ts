import path from 'node:path';
import type { TargetSettings } from '../config/schema';
import { UserError } from '../user-error';
import { unique } from './files';
import type { Scenario } from './types';

/** A program that could be run. */
export interface Candidate {
  name: string;
  /** What else it answers to, such as its path in the workspace. */
  aliases: string[];
  /** The file that has its `main`. */
  main?: () => string | undefined;
  /** The folders of the shared libraries that were built for it. */
  libraryPath?: string[];
  files: string[];
  /** The runs of it that the build system knows. */
  tests: Scenario[];
  /** Set if `ordeal.json` names it. */
  target?: TargetSettings;
  prebuilt?: true;
  executable(): Promise<string>;
}

export function answersTo(candidate: Candidate, name: string): boolean {
  const normal = path.normalize(name);
  if (normal === candidate.name || candidate.aliases.includes(normal)) return true;
  return candidate.files.includes(normal) && candidate.main?.() === normal;
}

export function namesOf(candidates: Candidate[]): string[] {
  return unique(candidates.map(({ name }) => name)).sort();
}

export function pickByName(candidates: Candidate[], name: string): Candidate[] {
  const exact = candidates.filter((candidate) => candidate.name === name);
  const picked = exact.length > 0 ? exact : candidates.filter((candidate) => answersTo(candidate, name));
  if (picked.length > 0) return picked;
  const choices = namesOf(candidates);
  throw new UserError(`None of the programs here is called "${name}". Choose one of: ${choices.join(', ')}.`, {
    choices,
  });
}

/** The programs to run for these files, given the programs that each is part of. */
export function choose(usersByFile: Map<string, Candidate[]>, wanted: string | undefined): Candidate[] {
  const all = [...new Map([...usersByFile.values()].flat().map((user) => [user.name, user])).values()];
  if (wanted !== undefined && all.length > 0) return pickByName(all, wanted);

  const chosen = new Set<string>();
  for (const [file, users] of [...usersByFile].sort(([, a], [, b]) => a.length - b.length)) {
    if (users.some(({ name }) => chosen.has(name))) continue;
    const ready = users.length === 1 ? users : users.filter(({ target, tests }) => target ?? tests.length > 0);
    if (users.length > 0 && ready.length === 0) {
      const choices = namesOf(users);
      const cure = 'Choose one with --program, or name it under "targets" in ordeal.json.';
      throw new UserError(`${file} is part of several programs: ${choices.join(', ')}. ${cure}`, { choices });
    }
    for (const { name } of ready) chosen.add(name);
  }
  return all.filter(({ name }) => chosen.has(name));
}
