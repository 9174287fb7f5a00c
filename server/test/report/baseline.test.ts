import { expect, test } from 'vitest';
import { applyBaseline, makeBaseline } from '../../src/report/baseline';
import { errorReport } from '../../src/report/verdict';
import { finding, report } from './samples';

const baseline = makeBaseline(report([finding(), finding({ id: 'remark', severity: 'information' })]));

test('a baseline lists errors and warnings, without line numbers', () => {
  expect(baseline).toEqual({
    version: 1,
    findings: [{ id: '4f1c9a', severity: 'warning', kind: 'leak', file: 'grid.c', function: 'grid_new' }],
  });
});

test('only new findings fail', () => {
  const fresh = finding({ id: 'fresh' });
  expect(applyBaseline(report([finding()]), baseline)).toMatchObject({ verdict: 'clean', findings: [], notices: [] });
  expect(applyBaseline(report([finding(), fresh]), baseline)).toMatchObject({
    verdict: 'findings',
    findings: [fresh],
    accepted: [finding()],
  });
});

test('a finding that has become more severe is new', () => {
  expect(applyBaseline(report([finding({ severity: 'error' })]), baseline).verdict).toBe('findings');
});

test('what was not tested does not become clean', () => {
  expect(applyBaseline(report([finding()], { incomplete: true }), baseline).verdict).toBe('incomplete');
  expect(applyBaseline(errorReport({ message: 'No.', problems: [] }), baseline).verdict).toBe('error');
});

test('only a whole run says that an entry is stale', () => {
  const staleNotices = (changes) => applyBaseline(report([], changes), baseline).notices.length;
  expect([{}, { incomplete: true }, { shard: { index: 1, count: 2 } }].map(staleNotices)).toEqual([1, 0, 0]);
});
