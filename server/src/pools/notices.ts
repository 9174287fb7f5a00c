// What the user should know about the pools of the programs that were built.
import fs from 'node:fs';
import { readElf } from '../binary/elf';
import { remembered } from '../build/cache';
import { unique, unlessUnreadable } from '../build/files';
import type { Site } from '../build/site';
import type { Program } from '../build/types';
import { CONFIG_FILE, globMatcher } from '../config/config';
import type { Notice } from '../model';
import { candidatesIn } from './candidates';
import { withoutHooks } from './hooks';
import type { PoolFacts, Suspect } from './types';

function unmatchedSettings({ config, mirror }: Site): Notice[] {
  if (config.pools.length === 0) return [];
  const found = new Set([...mirror.entries.values()].flatMap(({ pools }) => pools?.annotated ?? []));
  return unique(config.pools.map((pool) => pool.function))
    .filter((name) => !found.has(name))
    .map((name) => ({
      code: 'blind-spot',
      message: `"pools" in ${CONFIG_FILE} names ${name}, whose definition was not found, so its blocks are not checked.`,
    }));
}

async function suspectsIn(file: string, copy: string, facts: PoolFacts): Promise<Suspect[]> {
  const text = new TextDecoder().decode(withoutHooks(fs.readFileSync(copy), facts.hooks));
  const candidates = candidatesIn(text);
  if (candidates.length === 0) return [];
  // By the candidates alone, so that an edit elsewhere in the file does not load the parser.
  const verdicts = await remembered(JSON.stringify([copy, candidates.map((candidate) => candidate.text)]), async () => {
    const { asSubAllocator } = await import('./behaviour');
    return Promise.all(candidates.map((candidate) => asSubAllocator(candidate.text, text)));
  });
  return candidates.flatMap(({ line }, index) => {
    const found = verdicts[index];
    if (!found || facts.beneath.includes(found.name)) return [];
    const notice: Notice = {
      code: 'blind-spot',
      message: `${found.name} looks like a sub-allocator. Its blocks are not checked, and it is never made to fail, until it and the function that takes blocks back have comments.`,
      location: { file, line: line + found.line - 1 },
      suggestion: { comment: `// ordeal: ${found.contract}`, file, line },
    };
    return { function: found.name, notice };
  });
}

/** Conditional compilation may have left a function out. */
function compiledFunctions({ mirror, store }: Site, programs: Program[]): Set<string> {
  const libraries = [...store.state.products.keys()].filter((file) => /\.so(\.\d+)*$/.test(file));
  const modules = [...programs.map(({ executable }) => executable), ...libraries.map((file) => mirror.pathOf(file))];
  const symbols = modules.flatMap((module) => unlessUnreadable(() => readElf(module)?.symbols) ?? []);
  return new Set(symbols.filter(({ state }) => state === 'defined').map(({ name }) => name));
}

export async function poolNotices(site: Site, programs: Program[]): Promise<Notice[]> {
  const { mirror, store, config } = site;
  const built = programs.filter(({ prebuilt }) => !prebuilt);
  const isExcluded = globMatcher(config.exclude);
  const notices = built.length > 0 ? unmatchedSettings(site) : [];
  const suspects: Suspect[] = [];
  for (const file of unique(built.flatMap(({ files }) => files))) {
    const facts = mirror.entries.get(file)?.pools;
    if (!facts || isExcluded(file)) continue;
    if (!facts.suspects) store.touch();
    suspects.push(...(facts.suspects ??= await suspectsIn(file, mirror.pathOf(file), facts)));
    notices.push(...facts.notices);
  }
  const compiled = suspects.length > 0 ? compiledFunctions(site, built) : undefined;
  return [...notices, ...suspects.filter((suspect) => compiled?.has(suspect.function)).map(({ notice }) => notice)];
}
