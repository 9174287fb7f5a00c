import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { EventDecoder } from '../../src/engine/events';
import { Planner } from '../../src/engine/plan';
import { FAULT_KINDS, REGIONS } from '../../src/engine/types';

const SEEDED = { seed: 20270104, numRuns: 300 };
const word = fc.nat({ max: 2 ** 31 - 1 }).map((value) => value * 2 + 1);
const key = fc.maxSafeNat().map((value) => value % 2 ** 52);

const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
const wides = (...values) => Buffer.from(BigInt64Array.from(values.map(BigInt)).buffer);

function record(type, ...parts) {
  const body = Buffer.concat(parts);
  const size = Math.ceil((body.length + 8) / 8) * 8;
  return Buffer.concat([words(size, type), body], size);
}

const story = fc.record({
  module: fc.record({ id: word, path: fc.string({ unit: 'grapheme' }) }),
  stackKey: key,
  offsets: fc.array(word, { minLength: 1, maxLength: 64 }),
  fault: fc.record({
    kind: fc.constantFrom(...FAULT_KINDS),
    region: fc.constantFrom(...REGIONS),
    signature: key,
    size: key,
    offset: fc.maxSafeInteger(),
    count: key,
    name: fc.stringMatching(/^[\w :]{0,95}$/),
  }),
  planIndex: word,
});

function recordsOf({ module, stackKey, offsets, fault, planIndex }) {
  const { kind, region, signature, size, offset, count, name } = fault;
  const path = Buffer.from(module.path);
  const fields = words(FAULT_KINDS.indexOf(kind), 3, REGIONS.indexOf(region), 8, 0, 0, 2, 8, planIndex, 0);
  return [
    record(1, words(module.id, path.length), path),
    record(2, wides(stackKey), words(8, offsets.length, ...offsets.flatMap((at) => [module.id, at]))),
    record(4, wides(signature, size, offset, count), fields, Buffer.concat([Buffer.from(name)], 96)),
  ];
}

test('a fault comes out as it went in, however the log is taken in pieces', async () => {
  await fc.assert(
    fc.property(story, fc.nat(3), (told, cut) => {
      const records = recordsOf(told);
      const decoder = new EventDecoder((path) => path);
      const events = [records.slice(0, cut), records.slice(cut)].flatMap((part) => decoder.decode(Buffer.concat(part)));
      const stack = { key: told.stackKey, addresses: told.offsets.map((offset) => ({ module: told.module, offset })) };
      const fault = { ...told.fault, stack, returns: 2, isWrite: true, isFatal: true, isDamage: false, isCall: false };
      expect(events).toMatchObject([{ type: 'fault', fault, planIndex: told.planIndex }]);
      expect(decoder.sawDamage).toBe(false);
    }),
    SEEDED,
  );
});

test('a fault whose stack is missing is not passed on, and the loss is noted', async () => {
  await fc.assert(
    fc.property(story, fc.nat(1), (told, missing) => {
      const decoder = new EventDecoder((path) => path);
      expect(decoder.decode(Buffer.concat(recordsOf(told).toSpliced(missing, 1)))).toEqual([]);
      expect(decoder.sawDamage).toBe(true);
    }),
    SEEDED,
  );
});

test('a log that the program has scribbled on gives only whole events', async () => {
  const scribbles = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 12 });
  await fc.assert(
    fc.property(story, scribbles, (told, changes) => {
      const log = Buffer.concat(recordsOf(told));
      for (const [at, value] of changes) log[at % log.length] = value;
      for (const event of new EventDecoder((path) => path).decode(log))
        if (event.type === 'fault') {
          expect(FAULT_KINDS).toContain(event.fault.kind);
          for (const { module } of event.fault.stack?.addresses ?? []) expect(module.path).toBeTypeOf('string');
        }
    }),
    SEEDED,
  );
});

const sitesOf = (counts) => counts.map((count, order) => ({ key: order * 7 + 3, order, count, stack: { key: order } }));
const named = (points) => points.map(({ site, occurrence, persistent }) => `${site.order}.${occurrence}.${persistent}`);

test('the essential points are the first three, the powers of two and the last', () => {
  const points = new Planner(sitesOf([100])).essential();
  for (const persistent of [false, true])
    expect(points.filter((point) => point.persistent === persistent).map(({ occurrence }) => occurrence)).toEqual([
      1, 2, 3, 4, 8, 16, 32, 64, 100,
    ]);
});

test('shards and batches share out every point exactly once', async () => {
  const counts = fc.array(fc.integer({ min: 1, max: 70 }), { maxLength: 6 });
  await fc.assert(
    fc.property(counts, fc.integer({ min: 1, max: 5 }), fc.integer({ min: 1, max: 50 }), (sizes, count, batch) => {
      const sites = sitesOf(sizes);
      const whole = [...new Planner(sites).batches(1000, true)].flat();
      const shared = Array.from({ length: count }, (_, at) => new Planner(sites, { index: at + 1, count })).flatMap(
        (planner) => [...planner.essential(), ...[...planner.batches(batch, false)].flat()],
      );
      expect(named(shared).sort()).toEqual(named(whole).sort());
      expect(whole.filter(({ persistent }) => !persistent)).toHaveLength(sizes.reduce((sum, size) => sum + size, 0));
    }),
    SEEDED,
  );
});
