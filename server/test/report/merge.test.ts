import { expect, test } from 'vitest';
import { mergeReports } from '../../src/report/merge';
import { errorReport } from '../../src/report/verdict';
import { finding, frame, report } from './samples';

const shard = (index, findings = [], changes = {}) =>
  report(findings, { shard: { index, count: 2 }, points: { total: 6, tried: 3 }, ...changes });
const merge = (...reports) => mergeReports(reports.map((one, index) => ({ name: `r${index}.json`, report: one })));
const notices = (merged) => merged.notices.map(({ message }) => message).join('\n');
const trigger = (line, persistent?) => ({ call: 'malloc', stack: [frame(line)], persistent });
const broken = errorReport({ message: 'The build failed.', problems: [] });

test('clean shards add up to one clean run', () => {
  expect(merge(shard(2), shard(1))).toEqual(report([], { incomplete: false }));
});

test('a finding is joined by its id, whatever the order of the reports', () => {
  const small = finding({ blocks: 1, triggers: [trigger(1, true), trigger(2)], scenarios: ['a'] });
  const large = finding({ blocks: 4, message: 'large', triggers: [trigger(1), trigger(3)], scenarios: ['b'] });
  const earlier = finding({ id: 'other', location: { file: 'a.c', line: 9 } });
  const shards = [shard(1, [small]), shard(2, [large, earlier])];
  const merged = merge(...shards);
  expect(merged.findings).toEqual([
    earlier,
    { ...large, triggers: [trigger(1), trigger(3), trigger(2)], scenarios: ['a', 'b'] },
  ]);
  expect(merge(...shards.toReversed())).toEqual(merged);
});

test('a finding that needs no failure in one shard has no triggers', () => {
  const plain = finding({ triggers: [], related: [], message: 'always' });
  expect(merge(shard(1, [finding({ blocks: 9 })]), shard(2, [plain])).findings).toEqual([plain]);
});

test('the highest severity wins', () => {
  const merged = merge(shard(1, [finding({ severity: 'information' })]), shard(2, [finding({ severity: 'error' })]));
  expect(merged).toMatchObject({ verdict: 'findings', findings: [{ severity: 'error' }] });
});

test.each([
  ['missing', [shard(1)], /Shard 2\/2 is missing/, 3],
  ['repeated in place of another', [shard(1), shard(1)], /2\/2 is missing.*1\/2 is repeated: r0.json, r1.json/s, 3],
  ['repeated', [shard(1), shard(2), shard(2)], /2\/2 is repeated/, 6],
  ['an error', [shard(1), broken], /r1.json tested nothing: The build failed/, 3],
  ['from other sources', [shard(1), shard(2, [], { points: { total: 7, tried: 3 } })], /differ/, 6],
  ['of another program', [shard(1), shard(2, [], { programs: [] })], /differ/, 6],
  ['incomplete', [shard(1), shard(2, [], { verdict: 'incomplete' })], /^$/, 6],
])('a shard that is %s is never clean', (_, shards, reason, tried) => {
  const merged = merge(...shards);
  expect(merged).toMatchObject({ verdict: 'incomplete', points: { tried } });
  expect(notices(merged)).toMatch(reason);
});

test('findings outrank a missing shard, which is still on record', () => {
  expect(merge(shard(1, [finding()]))).toMatchObject({ verdict: 'findings', incomplete: true });
});

test('shards that all failed give their error', () => {
  expect(merge(broken, broken)).toEqual(broken);
});

test('shares of different splits are refused', () => {
  expect(() => merge(shard(1), shard(2, [], { shard: { index: 2, count: 3 } }))).toThrow(/2 shares.*one in 3/);
});

test('a finding stays accepted only if every shard that met it accepts it', () => {
  const old = finding({ id: 'old' });
  const merged = merge(shard(1, [], { accepted: [old, finding()] }), shard(2, [finding()], { accepted: [old] }));
  expect(merged).toMatchObject({ findings: [{ id: '4f1c9a' }], accepted: [{ id: 'old' }] });
});
