// compile_commands.json says how each file is compiled, and nothing about linking.
import path from 'node:path';
import { split } from 'shlex';
import { UserError } from '../../user-error';
import { isCompilerName, withoutLauncher } from '../compilers';
import { foldersAbove, statOf, textOf } from '../files';
import { WITH_VALUE } from '../flags';
import type { Recipe } from '../ledger';
import type { Site } from '../site';

interface Entry {
  directory: string;
  file: string;
  command?: string;
  arguments?: string[];
}

const NAME = 'compile_commands.json';

/** Without inputs, outputs and dependency files. */
function optionsAmong(words: string[]): string[] {
  const options = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? '';
    const option = WITH_VALUE.includes(word) ? [word, words[++index] ?? ''] : [word];
    if (word.startsWith('-') && !/^(-c$|--$|-o|-M|-Wp,-M)/.test(word)) options.push(...option);
  }
  return options;
}

function recipesIn(site: Site, database: string): Map<string, Recipe> {
  const recipes = new Map<string, Recipe>();
  for (const entry of JSON.parse(textOf(database).trim()) as Entry[]) {
    const folder = path.resolve(path.dirname(database), entry.directory);
    const file = site.mirror.sourcePath(path.resolve(folder, entry.file));
    const [compiler = '', ...words] = withoutLauncher(entry.arguments ?? split(entry.command ?? ''));
    if (!file || recipes.has(file)) continue;
    const name = isCompilerName(path.basename(compiler)) ? path.basename(compiler) : site.tools.defaultCommand[0];
    recipes.set(file, { cwd: site.mirror.tree, command: [name, ...site.tools.anchored(optionsAmong(words), folder)] });
  }
  return recipes;
}

/** The nearest database at or above a folder: the folder that it is for, and its recipes for the workspace's files. */
export function readDatabase(site: Site, folder: string): { root: string; recipes: Map<string, Recipe> } | undefined {
  for (const root of [folder, ...foldersAbove(folder).reverse()]) {
    const name = [NAME, `build/${NAME}`]
      .map((file) => path.join(root, file))
      .find((file) => statOf(path.join(site.mirror.original, file)));
    if (!name) continue;
    let recipes;
    try {
      recipes = recipesIn(site, path.join(site.mirror.original, name));
    } catch (error) {
      throw new UserError(
        `${name} is not a valid compilation database (${(error as Error).message}). Generate it again, or remove it.`,
      );
    }
    if (recipes.size > 0) return { root, recipes };
    site.note(`${name} was not used, because it names no file of this workspace. Generate it again here.`);
  }
  return undefined;
}
