// From the URIs that an editor opens to the workspaces that they belong to, through symbolic links.
import fs from 'node:fs';
import path from 'node:path';
import { URI } from 'vscode-uri';
import { isWithin } from '../build/files';
import { CONFIG_FILE } from '../config/config';

/** A file as `torture` names it. */
export interface Place {
  workspace: string;
  file: string;
}

/** Two paths mean one file if this is the same for both. */
export function realPath(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    return file;
  }
}

export function pathOf(uri: string): string | undefined {
  const { scheme, fsPath } = URI.parse(uri);
  return scheme === 'file' ? path.resolve(fsPath) : undefined;
}

export function relativeInside(folder: string, file: string): string | undefined {
  if (isWithin(folder, file)) return path.relative(folder, file);
  const [realFolder, realFile] = [realPath(folder), realPath(file)];
  return isWithin(realFolder, realFile) ? path.relative(realFolder, realFile) : undefined;
}

/**
 * The workspace is the nearest folder with an `ordeal.json`, else the editor's folder. The search ends at the editor's
 * folder, since that is what the user trusts. A file outside every folder has its own as its workspace.
 */
export function placeOf(file: string, editorFolders: string[]): Place {
  const holders = editorFolders.flatMap((folder) => {
    const relative = relativeInside(folder, file);
    return relative === undefined ? [] : [{ folder, relative }];
  });
  const { folder, relative } = holders.sort((a, b) => a.relative.length - b.relative.length)[0] ?? {
    folder: path.dirname(file),
    relative: path.basename(file),
  };
  let inner = path.dirname(relative);
  while (inner !== '.' && !fs.existsSync(path.join(folder, inner, CONFIG_FILE))) inner = path.dirname(inner);
  return { workspace: path.join(folder, inner), file: path.relative(inner, relative) };
}

export function isCSource(file: string): boolean {
  return /\.[ch]$/.test(file);
}
