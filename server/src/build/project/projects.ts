import type { Recipe } from '../ledger';
import type { Candidate } from '../select';
import type { Site } from '../site';
import type { Subject } from '../subject';

/** What the workspace's build systems make and know. */
export interface Projects {
  programs: Candidate[];
  recipes: ReadonlyMap<string, Recipe>;
  /** Whether a build system decides what becomes of this file. */
  covers: (file: string) => boolean;
}

export function buildProjects(site: Site, subject: Subject): Promise<Projects> {
  site.sync(subject.folders);
  site.ledger.sweep();
  site.store.save();
  return Promise.resolve({ programs: [], recipes: new Map(), covers: () => false });
}
