import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { report } from '../report/samples';
import { schemaErrors } from '../report/sarif-schema';
import { CLEAN, sandbox } from './sandbox';

const FILES = {
  'a.c': CLEAN,
  'empty.json': '',
  'cut.json': '{"version": 1, "verd',
  'future.json': '{"version": 2, "findings": []}',
  'report.json': JSON.stringify(report()),
  'odd.json': JSON.stringify(report([{ id: 'x' }])),
};

test.each([
  ['run --exhaustiv', /unknown option '--exhaustiv'.*Did you mean --exhaustive/],
  ['rnu', /unknown command 'rnu'.*Did you mean run/],
  ['run gone.c', /Cannot read gone.c: no such file.*after --/],
  ['run . a.c', /Name one folder, or only files/],
  ['run --stdin gone.txt', /Cannot read the --stdin file gone.txt: no such file/],
  ['run --format xml', /'xml' is invalid.*text, json, sarif/],
  ['run --fail alloc,net', /one or more of alloc, thread, io, process/],
  ['run --jobs 0', /whole number from 1/],
  ['run --budget 1m', /Give seconds/],
  ['run --timeout 0', /above 0/],
  ['run --shard 0/2', /I from 1 to N/],
  ['run --shard 3/2', /I from 1 to N/],
  ['run --quiet --verbose', /cannot be used with/],
  ['run --baseline gone.json', /Cannot read the baseline gone.json/],
  ['run --baseline future.json', /reads only version 1.*--write-baseline/],
  ['run --write-baseline gone/b.json', /Cannot write gone\/b.json/],
  ['run --write-baseline b.json --shard 1/2', /cannot be used with/],
  ['merge', /missing required argument/],
  ['merge report.json empty.json', /empty.json is empty.*--format json/],
  ['merge cut.json', /not JSON, or is cut short/],
  ['merge odd.json', /odd.json is no report.*findings.0.kind/],
  ['replay 4f1c9a', /No recent run.*ordeal run/],
  ['lsp', /--stdio/],
])('ordeal %s gives one message and exit status 2', async (words, message) => {
  const { exitCode, stdout, stderr } = await sandbox(FILES).ordeal(words.split(' '));
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
  expect(stderr).toMatch(/^ordeal: error: .*$/);
  expect(stderr).toMatch(message);
});

test('with a machine format, an error is a report too', async () => {
  const { ordeal } = sandbox();
  const json = await ordeal(['run', '--jobs', 'many', '--format', 'json']);
  expect(json.exitCode).toBe(2);
  expect(JSON.parse(json.stdout)).toMatchObject({
    version: 1,
    verdict: 'error',
    error: { message: expect.stringContaining('--jobs') },
  });
  const sarif = JSON.parse((await ordeal(['run', '--format=sarif', 'gone.c'])).stdout);
  expect(schemaErrors(sarif)).toEqual([]);
  expect(sarif.runs[0].invocations[0].executionSuccessful).toBe(false);
});

test('a bad name cannot send an escape sequence', async () => {
  const { stderr } = await sandbox().ordeal(['run', '\x1b[2J.c']);
  expect(stderr).toContain('Cannot read \\x1b[2J.c');
});

test('help is no error unless nothing was asked for', async () => {
  const { ordeal } = sandbox();
  expect(await ordeal(['--help'])).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('replay') });
  expect(await ordeal([])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Usage:') });
});

test.each([
  ['darwin', 'this is macOS. Run it in a dev container or over SSH.'],
  ['win32', 'this is Windows. Run it in WSL, in a dev container or over SSH.'],
])('on %s one message says where Ordeal runs', async (platform, message) => {
  const { ordeal, workspace } = sandbox({
    'pretend.cjs': `Object.defineProperty(process, 'platform', { value: '${platform}' });`,
  });
  const env = { NODE_OPTIONS: `--require "${path.join(workspace, 'pretend.cjs')}"` };
  expect(await ordeal(['run'], { env })).toMatchObject({
    exitCode: 2,
    stderr: `ordeal: error: Ordeal needs Linux, and ${message}`,
  });
});

test.skipIf(!fs.existsSync('/usr/bin/musl-gcc'))('a compiler for musl is refused', async () => {
  const { exitCode, stderr } = await sandbox(FILES).ordeal(['run'], { env: { CC: 'musl-gcc' } });
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/^ordeal: error: .*musl.*only with glibc/)]);
});
