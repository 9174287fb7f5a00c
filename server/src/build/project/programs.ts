import path from 'node:path';
import { unique } from '../files';
import type { Candidate } from '../select';
import type { Site } from '../site';
import type { Product } from './products';
import { scenarioOf, type TestRun } from './tests';

type Made = [file: string, product: Product];

function librariesOf(program: Product, libraries: Made[]): Made[] {
  const isNamed = ([file]: Made, name: string): boolean =>
    `${path.basename(file)}.`.startsWith(`${path.basename(name)}.`);
  const reached = new Set<Made>();
  const queue = [program];
  for (const { needed, loadsModules } of queue)
    for (const library of libraries) {
      if (reached.has(library) || !(loadsModules || needed.some((name) => isNamed(library, name)))) continue;
      reached.add(library);
      queue.push(library[1]);
    }
  return [...reached];
}

/** The programs that these projects, given with their tests, have linked. Of copies of one program, the least deep stands for all. */
export function programsOf(site: Site, projects: Map<string, TestRun[]>): Candidate[] {
  const { ledger, mirror } = site;
  const isTheirs = ({ marks }: Product): boolean => marks.some((id) => projects.has(ledger.get(id)?.project ?? ''));
  const made = [...site.store.state.products].filter(([, product]) => product.type !== 'other' && isTheirs(product));
  const libraries = made.filter(([, { type }]) => type === 'shared');
  const tests = [...projects.values()].flat();

  const executables = made.filter(([, { type }]) => type === 'executable').sort(([a], [b]) => a.length - b.length);
  const copies = Map.groupBy(executables, ([file, { marks }]) => `${path.basename(file)} ${marks.join()}`);
  const groups = [...copies.values()] as [Made, ...Made[]][];
  const basenames = groups.map(([[file]]) => path.basename(file));

  return groups.map((group): Candidate => {
    const [[file, product]] = group;
    const basename = path.basename(file);
    const linked = librariesOf(product, libraries);
    const paths = group.map(([copy]) => copy);
    const libraryPath = unique(linked.map(([library]) => path.dirname(mirror.pathOf(library))));
    return {
      name:
        basenames.indexOf(basename) === basenames.lastIndexOf(basename)
          ? basename
          : file.replace(/ordeal-(cmake|meson)\//, ''),
      aliases: [basename, ...paths],
      main: () => mirror.sourcePath(ledger.mainOf(product.marks) ?? ''),
      files: site.filesOf([product, ...linked.map(([, library]) => library)].flatMap(({ marks }) => marks)),
      tests: tests
        .filter(({ command }) => paths.some((copy) => mirror.pathOf(copy) === command[0]))
        .map((test) => scenarioOf(test, mirror.tree)),
      libraryPath,
      executable: () => Promise.resolve(mirror.pathOf(file)),
    };
  });
}
