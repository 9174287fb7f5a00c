// What the user should know about the pools of the programs that were built.
import { unique } from '../build/files';
import type { Site } from '../build/site';
import type { Program } from '../build/types';
import { CONFIG_FILE } from '../config/config';
import type { Notice } from '../model';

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

export async function poolNotices(site: Site, programs: Program[]): Promise<Notice[]> {
  const built = programs.filter(({ prebuilt }) => !prebuilt);
  const files = unique(built.flatMap((program) => program.files));
  return [
    ...(built.length > 0 ? unmatchedSettings(site) : []),
    ...files.flatMap((file) => site.mirror.entries.get(file)?.pools?.notices ?? []),
  ];
}
