// Files that the user names, with errors that say what is wrong with them.
import fs from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { UserError } from '../user-error';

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
