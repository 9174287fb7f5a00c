// The request behind each recent finding, so that `ordeal replay` needs nothing but the id.
// A run's findings are hard links to one file, named <id>.<hash of the workspace>.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import v8 from 'node:v8';
import { cacheFolder } from '../cache-folder';
import type { TortureRequest } from '../model';
import { holds } from './files';

const KEPT_FINDINGS = 1000;

const storeFolder = (): string => path.join(cacheFolder(), 'replays');

function newestFirst(names: string[]): string[] {
  return names
    .map((name) => path.join(storeFolder(), name))
    .map((file) => ({ file, time: fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .map(({ file }) => file);
}

function store(request: TortureRequest, ids: string[]): void {
  const folder = storeFolder();
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const workspace = createHash('sha256').update(request.workspace).digest('hex').slice(0, 16);
  const draft = path.join(folder, `.${process.pid}`);
  fs.rmSync(draft, { force: true });
  // Running unconfined takes a flag each time.
  fs.writeFileSync(draft, v8.serialize({ ...request, unconfined: false }), { mode: 0o600 });
  for (const id of ids) {
    const file = path.join(folder, `${id}.${workspace}`);
    fs.rmSync(file, { force: true });
    fs.linkSync(draft, file);
  }
  fs.rmSync(draft);
  const names = fs.readdirSync(folder);
  const kept = Math.max(KEPT_FINDINGS, ids.length);
  // Half at a time, so that most runs need not look at any file's age.
  if (names.length > 2 * kept) for (const file of newestFirst(names).slice(kept)) fs.rmSync(file, { force: true });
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

function load(file: string): TortureRequest[] {
  try {
    return [v8.deserialize(fs.readFileSync(file)) as TortureRequest];
  } catch {
    return []; // Damaged, just pruned, or written by a newer Node.
  }
}

/** Copies of a project have the same ids. The one that holds the current folder goes first, then the latest. */
export function recallRequest(id: string): TortureRequest | undefined {
  const names = fs.existsSync(storeFolder()) ? fs.readdirSync(storeFolder()) : [];
  const requests = newestFirst(names.filter((name) => id && name.startsWith(`${id}.`))).flatMap(load);
  return requests.find(({ workspace }) => holds(workspace, process.cwd())) ?? requests[0];
}
