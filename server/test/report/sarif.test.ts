import { expect, test } from 'vitest';
import { KINDS } from '../../src/model';
import { renderSarif } from '../../src/report/sarif';
import { errorReport } from '../../src/report/verdict';
import { finding, frame, report, reportFullOf } from './samples';
import { schemaErrors } from './sarif-schema';

const root = { folder: '/my projé', workspace: 'lib' };
const runOf = (sample, from?) => renderSarif(sample, from).runs[0];
const lines = (flow) => flow.threadFlows[0].locations.map(({ location }) => location.physicalLocation.region.startLine);
const buildError = errorReport({
  message: 'The build failed.',
  problems: [{ message: 'expected ;', location: { file: 'grid.c', line: 2 } }],
});

test.each([
  ['a clean run', report()],
  ['every kind', report(KINDS.map((kind) => finding({ kind, id: kind })))],
  ['a baseline', report([finding()], { accepted: [finding({ id: 'old' })] })],
  ['no debug information', report([finding({ location: { file: '/bin/x y', line: 0 }, stack: [], related: [] })])],
  ['odd text', reportFullOf('a b#c?:%é\\[x](y){0}\x1b\ud800')],
  ['a build error', buildError],
])('the log of %s fits the schema', (_, sample) => {
  expect(schemaErrors(renderSarif(sample))).toEqual([]);
  expect(schemaErrors(renderSarif(sample, root))).toEqual([]);
});

test('the schema rejects a wrong log', () => {
  const log = renderSarif(report([finding()]));
  log.runs[0].results[0].level = 'information';
  expect(schemaErrors(log)).not.toEqual([]);
});

test('a result has its rule, region, fingerprint, and one flow for each cause', () => {
  const triggers = [...finding().triggers, { call: 'fopen', stack: [frame(7)] }];
  const run = runOf(report([finding({ triggers })]), root);
  const [result] = run.results;
  expect(run.tool.driver.rules[result.ruleIndex].id).toBe('leak');
  expect(result).toMatchObject({ ruleId: 'leak', level: 'warning', partialFingerprints: { 'ordealId/v1': '4f1c9a' } });
  expect(result.locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: 'lib/grid.c', uriBaseId: '%SRCROOT%' },
    region: { startLine: 3, startColumn: 15, endLine: 3, endColumn: 25 },
  });
  expect(run.originalUriBaseIds['%SRCROOT%'].uri).toBe('file:///my%20proj%C3%A9/');
  expect(result.codeFlows.map(lines)).toEqual([
    [4, 3],
    [7, 3],
  ]);
});

test("users' text makes no link, placeholder or URL syntax", () => {
  const [result] = runOf(report([finding({ message: '[a](1) {0}', location: { file: 'a:b #1.c', line: 1 } })])).results;
  expect(result.message.text).toBe('[a] (1) {{0}}');
  expect(result.locations[0].physicalLocation.artifactLocation.uri).toBe('a%3Ab%20%231.c');
});

test('a run that tested nothing, or not everything, is not successful', () => {
  expect(runOf(report([finding()])).invocations[0].executionSuccessful).toBe(true);
  expect(runOf(report([finding()], { incomplete: true })).invocations[0].executionSuccessful).toBe(false);
  const run = runOf(buildError);
  expect(run.results).toBeUndefined();
  expect(run.invocations[0]).toMatchObject({
    executionSuccessful: false,
    toolExecutionNotifications: [{ message: { text: 'The build failed.' } }, { message: { text: 'expected ;' } }],
  });
});

test('accepted findings are suppressed', () => {
  const { results } = runOf(report([finding()], { accepted: [finding({ id: 'old' })] }));
  expect(results.map((result) => [result.baselineState, result.suppressions.length])).toEqual([
    ['new', 0],
    ['unchanged', 1],
  ]);
});
