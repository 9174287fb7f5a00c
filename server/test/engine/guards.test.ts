// Seeded properties of the guard heap and the shadow map, each against a model of its own.
import * as fc from 'fast-check';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../cli/sandbox';

const SEED = 20270104;
const TYPES = { 1: 'char', 2: 'short', 4: 'int', 8: 'long' };

test('the heap keeps blocks apart, aligned, guarded and intact through random operations', async () => {
  const scenarios = (await fc.sample(fc.nat(), { seed: SEED, numRuns: 6 })).map((seed) => ({ args: [String(seed)] }));
  const { json } = sandbox({
    'model.c': fs.readFileSync(path.join(__dirname, 'fixtures/heap-model.c')),
    'ordeal.json': JSON.stringify({ scenarios, fail: ['thread'] }),
  });
  const report = await json(['run', 'model.c']);
  expect(report.findings.map(({ message }) => message)).toEqual([]);
  expect(report.plainRuns.map(({ exitCode, allocations }) => [exitCode, allocations > 5000])).toEqual(
    scenarios.map(() => [0, true]),
  );
});

const access = fc
  .record({
    home: fc.constantFrom('heap', 'freed', 'stack', 'global'),
    size: fc.oneof(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 41, max: 5000 })),
    width: fc.constantFrom(1, 2, 4, 8),
    nearEnd: fc.boolean(),
    distance: fc.integer({ min: -8, max: 7 }),
    byLibc: fc.boolean(),
  })
  .map(({ nearEnd, distance, ...rest }) => {
    const near = (nearEnd ? rest.size : 0) + distance;
    return { ...rest, offset: rest.byLibc ? near : Math.floor(near / rest.width) * rest.width };
  })
  // Further from a small variable, its neighbour may be the nearer.
  .filter(({ home, offset, size }) => home === 'heap' || (offset >= -8 && offset < size + 8));

function verdictOf({ home, size, width, offset }) {
  if (home === 'freed') return 'use-after-free';
  return offset < 0 ? 'underrun' : offset + width > size ? 'overrun' : undefined;
}

function functionOf({ home, size, width, offset, byLibc }, index) {
  const made = {
    heap: `char *p = calloc(${size}, 1);`,
    freed: `char *p = calloc(${size}, 1); free(p);`,
    stack: `_Alignas(8) char a[${size}] = {0}, *p = a;`,
    global: `static _Alignas(8) char a[${size}]; char *p = a;`,
  }[home];
  const read = byLibc ? `memcpy(sink, p + ${offset}, ${width});` : `sink[0] = *(${TYPES[width]} *)(p + ${offset});`;
  return `static void f${index}(void) { ${made} ${read} ${home === 'heap' ? 'free(p);' : ''} }`;
}

test('a read is reported exactly if it leaves its object, and on the right side', async () => {
  const accesses = await fc.sample(access, { seed: SEED, numRuns: 400 });
  const main = `int main(void) { ${accesses.map((_, index) => `f${index}();`).join(' ')} return 0; }`;
  const head = ['#include <stdlib.h>', '#include <string.h>', 'static long sink[1];'];
  const { json } = sandbox({ 'reads.c': [...head, ...accesses.map(functionOf), main].join('\n') });
  const report = await json(['run', '--fail=thread', 'reads.c']);
  const found = report.findings.map(({ kind, location }) => [accesses[location.line - head.length - 1], kind]);
  expect(found).toEqual(accesses.map((one) => [one, verdictOf(one)]).filter(([, kind]) => kind));
  expect(found.length).toBeLessThan(accesses.length);
});
