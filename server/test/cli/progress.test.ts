import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ProgressDisplay } from '../../src/cli/progress';
import { finding } from '../report/samples';

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubEnv('TERM', 'xterm');
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

function watch(isTTY, ms) {
  const writes = [];
  const display = new ProgressDisplay({ isTTY, write: (text) => writes.push(text) });
  display.onProgress({ phase: 'failing', tried: 50, total: 100 });
  display.onFinding(finding({ location: { file: '\x1b[2J.c', line: 3 } }));
  vi.advanceTimersByTime(ms);
  display.stop();
  vi.runAllTimers();
  return writes;
}

test('a short run shows nothing', () => {
  expect([watch(true, 300), watch(false, 3000)]).toEqual([[], []]);
});

test('a terminal gets a bar and the findings so far, which are wiped in the end', () => {
  const writes = watch(true, 450);
  expect(writes[0]).toContain('found leak at \\x1b[2J.c:3\n[============            ] tried 50 of 100 points');
  expect(writes.at(-1)).toBe('\r\x1b[A\x1b[J');
});

test('a log gets plain lines, each once', () => {
  expect(watch(false, 20_000)).toEqual(['ordeal: found leak at \\x1b[2J.c:3\n', 'ordeal: tried 50 of 100 points\n']);
});
