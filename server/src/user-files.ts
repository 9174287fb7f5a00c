// Files that the user names, with errors that say what is wrong with them.
import fs from 'node:fs';
import path from 'node:path';
import { getSystemErrorMap } from 'node:util';
import type { ZodType } from 'zod';
import { UserError } from './user-error';

/** Runs `action`, and turns a system error into "Cannot <doing>: <reason>. <cure>". */
export function attempt<T>(doing: string, cure: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw reason ? new UserError(`Cannot ${doing}: ${reason}. ${cure}`) : error;
  }
}

export function readUserFile(file: string, role: string): Buffer {
  return attempt(`read ${role} ${file}`, 'Check its name and permissions.', () => fs.readFileSync(file));
}

/** Reads a JSON file of Ordeal's own. `cure` says how to make one. */
export function readJsonFile<T>(file: string, role: string, schema: ZodType<T>, cure: string): T {
  const text = new TextDecoder().decode(readUserFile(file, `the ${role}`));
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new UserError(`The ${role} ${file} is ${text.trim() ? 'not JSON, or is cut short' : 'empty'}. ${cure}`);
  }
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const { path: keys, message } = error.issues[0]!;
  throw new UserError(
    `${file} is no ${role} of Ordeal's (${keys.length > 0 ? `${keys.join('.')}: ` : ''}${message}). ${cure}`,
  );
}

/** The nearest folder, from `start` upwards, that holds `name`. */
export function nearestFolderWith(name: string, start: string): string | undefined {
  if (fs.existsSync(path.join(start, name))) return start;
  return start === path.dirname(start) ? undefined : nearestFolderWith(name, path.dirname(start));
}
