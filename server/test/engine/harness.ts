import { vi } from 'vitest';
import type { Observer, TortureRequest } from '../../src/model';
import { torture } from '../../src/torture';
import { sandbox } from '../cli/sandbox';

const HEADERS = 'errno fcntl pthread signal stdio stdlib string unistd sys/socket sys/syscall sys/wait'.split(' ');

/** A workspace whose main.c is `code`, with the usual headers included ahead of its first line. */
export function program(code: string, settings: object = {}, files: Record<string, string> = {}) {
  const box = sandbox({
    ...files,
    'all.h': `#define _GNU_SOURCE\n${HEADERS.map((name) => `#include <${name}.h>\n`).join('')}`,
    'main.c': `#include "all.h"${code}`,
    'ordeal.json': JSON.stringify(settings),
  });
  vi.stubEnv('XDG_CACHE_HOME', `${box.root}/cache`);
  const run = (request: Partial<TortureRequest> = {}, observer?: Observer) =>
    torture({ workspace: box.workspace, paths: [`${box.workspace}/main.c`], ...request }, observer);
  return { ...box, run };
}

/** The errors and warnings, as "kind line". */
export const labels = (report) =>
  report.findings.filter(({ severity }) => severity !== 'information').map((f) => `${f.kind} ${f.location.line}`);
