// `npm test`: every check, then every test, then one count of both. With arguments, only those tests.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { listChecks } from './lib/checks.mjs';
import { run, temporaryFolder } from './lib/project.mjs';

const filters = process.argv.slice(2);
const scratch = temporaryFolder();
const releaseVsix = path.join(scratch, 'ordeal.vsix');
const tally = { passed: 0, failed: [], skipped: [] };

async function check(name, { command, lacks }) {
  if (lacks) return tally.skipped.push(`${name}, which needs ${lacks}`);
  const [tool, ...args] = command;
  const result = await run(tool, args, { stdout: 'pipe', stderr: 'pipe', all: true, reject: false });
  console.log(`${result.failed ? 'FAIL' : 'ok  '} ${name} (${Math.round(result.durationMs / 1000)} s)`);
  if (!result.failed) return tally.passed++;
  console.log(result.all || result.shortMessage);
  tally.failed.push(name);
}

async function runChecks() {
  const queue = Object.entries(await listChecks(releaseVsix)).values();
  const worker = async () => {
    for (const [name, plan] of queue) await check(name, plan);
  };
  await Promise.all(Array.from({ length: os.availableParallelism() }, worker));
}

async function runTests() {
  const results = path.join(scratch, 'results.json');
  // Where the release could be built, it is the release that the editor's tests install.
  const env = fs.existsSync(releaseVsix) ? { ORDEAL_VSIX: releaseVsix } : {};
  const reporters = ['--reporter=default', '--reporter=json', `--outputFile.json=${results}`];
  const { failed } = await run('vitest', ['run', ...reporters, ...filters], { env, reject: false });
  const files = fs.existsSync(results) ? JSON.parse(fs.readFileSync(results, 'utf8')).testResults : [];
  const tests = files.flatMap((file) => file.assertionResults);
  for (const { status, fullName } of tests) {
    if (status === 'passed') tally.passed++;
    else tally[status === 'failed' ? 'failed' : 'skipped'].push(fullName);
  }
  if (failed && !tests.some(({ status }) => status === 'failed')) tally.failed.push('vitest, outside any one test');
}

if (filters.length === 0) await runChecks();
await runTests();

if (process.env.ORDEAL_NO_SKIP === '1' && filters.length === 0)
  tally.failed.push(...tally.skipped.splice(0).map((name) => `${name} (ORDEAL_NO_SKIP allows no skip)`));
for (const name of tally.skipped) console.log(`Skipped: ${name}`);
for (const name of tally.failed) console.log(`Failed: ${name}`);
console.log(`${tally.passed} passed, ${tally.failed.length} failed, ${tally.skipped.length} skipped`);
process.exitCode = tally.failed.length > 0 ? 1 : 0;
