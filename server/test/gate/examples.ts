import fs from 'node:fs';
import path from 'node:path';
import { vi } from 'vitest';
import { PROJECT, sandbox } from '../cli/sandbox';

/** `ORDEAL_GATE=full` adds the slow checks: the oracle on every mutant and program, and many more programs. */
export const IS_FULL = process.env.ORDEAL_GATE === 'full';

/** A request for a temporary workspace, to be tortured in this process with a cache of its own. */
export function requestFor(files: Record<string, string | Buffer>) {
  const { root, workspace } = sandbox(files);
  vi.stubEnv('XDG_CACHE_HOME', path.join(root, 'cache'));
  return { workspace, paths: [workspace] };
}

export function filesOfExample(name: string): Record<string, string> {
  const folder = path.join(PROJECT, 'test-fixtures/examples', name);
  const files = fs.readdirSync(folder, { recursive: true }) as string[];
  return Object.fromEntries(
    files
      .filter((file) => /(\.(c|h|txt)|ordeal\.json|Makefile)$/.test(file))
      .map((file) => [file, fs.readFileSync(path.join(folder, file), 'utf8')]),
  );
}
