import path from 'node:path';
import { globMatcher } from '../../config/config';
import { includesIn, wordsIn } from '../c-text';
import { distance, isAssembly, isC, isCxx, isHeader, statOf, textOf, unique } from '../files';
import type { Site } from '../site';

/** The workspace's sources and headers, and what their text says. Files are read only when asked about. */
export class Catalogue {
  readonly sources: string[];
  readonly headers: string[];
  readonly #texts = new Map<string, string>();
  readonly #words = new Map<string, Set<string>>();

  constructor(private readonly site: Site) {
    const isExcluded = globMatcher(site.config.exclude);
    const isSource = (file: string): boolean =>
      isC(file) || isCxx(file) || (isAssembly(file) && !file.endsWith('.asm'));
    this.sources = site.mirror.files((file) => isSource(file) && !isExcluded(file)).sort();
    this.headers = site.mirror.files(isHeader).sort();
  }

  text(file: string): string {
    let text = this.#texts.get(file);
    if (text === undefined) this.#texts.set(file, (text = textOf(this.site.mirror.pathOf(file))));
    return text;
  }

  mentions(file: string, name: string): boolean {
    let words = this.#words.get(file);
    if (!words) this.#words.set(file, (words = wordsIn(this.text(file))));
    return words.has(name);
  }

  includedNames(file: string): string[] {
    return includesIn(this.text(file)).map(({ name }) => path.basename(name));
  }

  /** The flags by which a file finds the workspace's headers that do not lie beside those who include them. */
  includeFlags(source: string): string[] {
    const { mirror } = this.site;
    const flags: string[] = [];
    const reached = new Set([source]);
    for (const file of reached) {
      for (const { name, isQuoted } of includesIn(this.text(file))) {
        const beside = path.join(path.dirname(file), name);
        if (isQuoted && statOf(mirror.pathOf(beside))?.isFile()) {
          reached.add(beside);
          continue;
        }
        const [nearest] = this.headers
          .filter((header) => `/${header}`.endsWith(`/${name}`))
          .sort((a, b) => distance(source, a) - distance(source, b));
        if (!nearest) continue;
        reached.add(nearest);
        // A name in angle brackets means the system's header if there is one.
        flags.push(`${isQuoted ? '-iquote' : '-idirafter'}${mirror.pathOf(nearest.slice(0, -name.length))}`);
      }
    }
    return unique(flags);
  }
}
