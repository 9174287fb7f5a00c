// The request behind each recent finding, so that `ordeal replay` needs nothing but the id.
// A run's findings are hard links to one file, named <id>.<hash of the workspace>.
import fs from 'node:fs';
import path from 'node:path';
import { privateFolder, readValue, writeValue } from '../build/cache';
import { digest, isWithin, remove, statOf } from '../build/files';
import { removeTree } from '../confine/scratch';
import type { TortureRequest } from '../model';

const KEPT_FINDINGS = 1000;

function newestFirst(folder: string, names: string[]): string[] {
  return names
    .map((name) => path.join(folder, name))
    .map((file) => ({ file, time: statOf(file)?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .map(({ file }) => file);
}

function store(request: TortureRequest, ids: string[]): void {
  const folder = privateFolder('replays');
  const [first, ...others] = ids.map((id) => path.join(folder, `${id}.${digest(request.workspace)}`));
  // Renaming over a file would make ext4 wait for the disk.
  for (const file of [first!, ...others]) removeTree(file);
  writeValue(first!, request);
  for (const file of others) fs.linkSync(first!, file);
  const names = fs.readdirSync(folder);
  const kept = Math.max(KEPT_FINDINGS, ids.length);
  // Half at a time, so that most runs need not look at any file's age.
  if (names.length > 2 * kept) for (const file of newestFirst(folder, names).slice(kept)) remove(file);
}

/** Says whether it worked: a full disk is no reason to withhold the report. */
export function rememberRequest(request: TortureRequest, ids: string[]): boolean {
  try {
    if (ids.length > 0) store(request, ids);
    return true;
  } catch {
    return false;
  }
}

/** Copies of a project have the same ids. The one that holds the current folder goes first, then the latest. */
export function recallRequest(id: string): TortureRequest | undefined {
  const folder = privateFolder('replays');
  const names = fs.readdirSync(folder).filter((name) => name.startsWith(`${id}.`));
  const requests = newestFirst(folder, names).flatMap((file) => readValue<TortureRequest>(file) ?? []);
  return requests.find(({ workspace }) => isWithin(workspace, process.cwd())) ?? requests[0];
}
