import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import picomatch from 'picomatch';
import { join } from 'shlex';
import { remembered } from '../build/cache';
import type { Unsaved } from '../model';
import { UserError } from '../user-error';
import type { ScenarioSettings, Settings } from './schema';

export const CONFIG_FILE = 'ordeal.json';

type Lists = 'cflags' | 'ldflags' | 'exclude' | 'targets' | 'scenarios' | 'pools';

/** `ordeal.json` with its defaults. Options that a request can also give stay undefined where they are not set. */
export type Config = Omit<Settings, 'allow' | 'skip'> &
  Required<Pick<Settings, Lists>> & {
    /** The paths are absolute. */
    allow: { paths: string[]; network: boolean };
    skip: { calls: string[]; functions: string[]; files: string[] };
  };

function readSettingsText(workspace: string): string | undefined {
  try {
    return new TextDecoder().decode(fs.readFileSync(path.join(workspace, CONFIG_FILE)));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new UserError(`${CONFIG_FILE} cannot be read (${code}). Make it a readable file, or remove it.`);
  }
}

export async function loadConfig(workspace: string, unsaved?: Unsaved): Promise<Config> {
  const text = unsaved?.get(CONFIG_FILE)?.toString() ?? readSettingsText(workspace);
  // Loading the validator takes longer than a warm build.
  const settings: Settings =
    text === undefined
      ? {}
      : await remembered(text, async () => (await import('./validate')).validateSettings(text, CONFIG_FILE));
  const absolute = (file: string): string =>
    path.resolve(
      workspace,
      file.replace(/^~(?=\/|$)/, () => os.homedir()),
    );
  const absent = settings.allow?.paths?.find((file) => !fs.existsSync(absolute(file)));
  if (absent)
    throw new UserError(
      `"allow.paths" in ${CONFIG_FILE} names ${absent}, which does not exist. Make it, or name its folder.`,
    );
  return {
    ...{ cflags: [], ldflags: [], exclude: [], targets: {}, scenarios: [], pools: [] },
    ...settings,
    allow: { paths: (settings.allow?.paths ?? []).map(absolute), network: settings.allow?.network ?? false },
    skip: { calls: [], functions: [], files: [], ...settings.skip },
  };
}

/** Tests workspace-relative paths. As in `.gitignore`, a folder covers its contents and a bare name matches anywhere. */
export function globMatcher(globs: string[]): (file: string) => boolean {
  if (globs.length === 0) return () => false;
  const patterns = globs.flatMap((glob) => {
    const bare = glob.replace(/\/+$/, '');
    const anchored = bare.includes('/') ? bare.replace(/^\.?\//, '') : `**/${bare}`;
    return [anchored, `${anchored}/**`];
  });
  const matches = picomatch(patterns, { dot: true, nonegate: true });
  return (file) => matches(file);
}

/** The names by which these scenarios are shown and chosen. No two are the same. */
export function scenarioNames(scenarios: ScenarioSettings[]): string[] {
  const names = scenarios.map(({ name, args = [], stdinFile }) => name ?? (join(args) || stdinFile || 'default'));
  return names.map((name, index) => {
    const earlier = names.slice(0, index).filter((other) => other === name).length;
    return earlier ? `${name} (${earlier + 1})` : name;
  });
}
