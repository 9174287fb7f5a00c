import path from 'node:path';
import { vi } from 'vitest';
import { torture } from '../../src/torture';
import { sandbox } from '../cli/sandbox';

export const HEADERS = ['assert', 'pthread', 'stdint', 'stdio', 'stdlib', 'string', 'unistd', 'wchar']
  .map((name) => `#include <${name}.h>\n`)
  .join('');

/** A workspace whose lib.c has this text, with the usual headers on no line of their own. */
export function library(text, others = {}) {
  const box = sandbox({ 'all.h': HEADERS, 'lib.c': `#include "all.h"\n${text}\n`, ...others });
  vi.stubEnv('XDG_CACHE_HOME', path.join(box.root, 'cache'));
  const lines = `\n${text}`.split('\n');
  return {
    ...box,
    run: (request = {}, observer = {}) =>
      torture({ workspace: box.workspace, paths: [path.join(box.workspace, 'lib.c')], ...request }, observer),
    /** The number of the line that holds this. */
    lineOf: (part) => lines.findIndex((line) => line.includes(part)) + 1,
  };
}

export const labelsOf = ({ findings }) => findings.map(({ kind, scenarios }) => `${kind} ${scenarios}`).sort();
export const findingIn = ({ findings }, name) => findings.find(({ scenarios }) => scenarios.includes(name));
export const reasonsOf = ({ skipped }) => Object.fromEntries(skipped.map((skip) => [skip.function, skip.reason]));
