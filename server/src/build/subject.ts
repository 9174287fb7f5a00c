import fs from 'node:fs';
import path from 'node:path';
import type { TortureRequest } from '../model';
import { UserError } from '../user-error';
import { isC, isCode, isWithin, statOf, unique, unlessUnreadable } from './files';
import type { Mirror } from './mirror';

/** What a request names. Folders and files are workspace-relative; an executable is absolute. */
export interface Subject {
  folders: string[];
  files: string[];
  executable?: string;
}

function inWorkspace({ workspace, original }: Mirror, file: string): string {
  const real = unlessUnreadable(() => fs.realpathSync.native(file));
  if (real && isWithin(original, real)) return path.relative(original, real);
  if (isWithin(workspace, file)) return path.relative(workspace, file);
  throw new UserError(`${file} is outside the workspace ${workspace}. Open a folder that holds it.`);
}

export function subjectOf(request: TortureRequest, mirror: Mirror): Subject {
  const subject: Subject = { folders: [], files: [] };
  for (const file of unique(request.paths)) {
    const name = isWithin(request.workspace, file) ? path.relative(request.workspace, file) : file;
    try {
      if (!request.unsaved?.has(name)) fs.accessSync(file, fs.constants.R_OK);
    } catch (error) {
      const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
      throw new UserError(
        isMissing ? `${name} does not exist. Check its name.` : `${name} cannot be read. Check its permissions.`,
      );
    }
    const status = statOf(file);
    if (status?.isDirectory()) subject.folders.push(inWorkspace(mirror, file));
    else if (status && !status.isFile()) throw new UserError(`${name} is not a regular file. Name a C file.`);
    else if (isC(file) || file.endsWith('.h')) subject.files.push(inWorkspace(mirror, file));
    else if (isCode(file)) throw new UserError(`${name} is not C. Name a C file of the same program, or its folder.`);
    else if (request.paths.length === 1) subject.executable = file;
    else
      throw new UserError(
        `${name} is not a C file. Name C files, or one executable, and put the program's arguments after --.`,
      );
  }
  return subject;
}
