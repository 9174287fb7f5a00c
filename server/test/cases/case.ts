// Runs one program of test-fixtures/cases through the command line. Its README gives the marks.
import { execa } from 'execa';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect } from 'vitest';

const PROJECT = path.join(__dirname, '../../..');
const CLI = process.env.ORDEAL_CLI ?? path.join(PROJECT, 'dist/cli.js');
const CASES = path.join(PROJECT, 'test-fixtures/cases');
const NOBODY = 65534;
const EXIT_STATUS = { clean: 0, findings: 1, error: 2, incomplete: 3 };
const WARNINGS = ['leak', 'unfreed', 'fd-leak'];

export const GROUPS = fs.readdirSync(CASES).filter((name) => !name.includes('.'));

export const casesOf = (group: string) => fs.readdirSync(path.join(CASES, group)).map((name) => `${group}/${name}`);

const entriesUnder = (folder: string) =>
  (fs.readdirSync(folder, { recursive: true }) as string[]).sort().map((name) => {
    const status = fs.lstatSync(path.join(folder, name));
    const text = status.isFile() ? fs.readFileSync(path.join(folder, name), 'latin1') : '';
    return { name, text, mode: status.mode, changed: status.mtimeMs };
  });

function marksIn(workspace: string) {
  const lines = entriesUnder(workspace).flatMap(({ name, text }) =>
    text.split('\n').map((line, index) => ({ place: `${name}:${index + 1}`, line })),
  );
  const marks = lines.flatMap(({ place, line }) =>
    Array.from(line.matchAll(/\b(EXPECT|ALLOW|NOTE) ([a-z|-]+)(?: @(\w+))?/g), ([, word, kinds, tag]) => ({
      word,
      labels: kinds.split('|').map((kind) => `${kind} at ${place}`),
      group: tag ?? `${place} ${kinds}`,
    })),
  );
  return {
    marked: (word: string) => marks.filter((mark) => mark.word === word),
    triggers: lines.filter(({ line }) => /\bTRIGGER\b/.test(line)).map(({ place }) => place),
    directive: (name: string) =>
      lines.map(({ line }) => new RegExp(`(?://|#) ${name}: (.*)`).exec(line)?.[1]).find(Boolean),
  };
}

const placeOf = ({ file, line }) => `${file}:${line}`;
const labelOf = ({ kind, location }) => `${kind} at ${placeOf(location)}`;

function expectMarks({ marked, triggers, directive }: ReturnType<typeof marksIn>, report, exitCode) {
  const failing = report.findings.filter(({ severity }) => severity !== 'information');
  const labels = failing.map(labelOf);
  const wanted = marked('EXPECT');
  const isMet = (group) => wanted.some((mark) => mark.group === group && mark.labels.some((l) => labels.includes(l)));
  const allowed = [...wanted, ...marked('ALLOW')].flatMap((mark) => mark.labels);
  expect(
    {
      missed: wanted.filter(({ group }) => !isMet(group)).map((mark) => mark.labels.join(' or ')),
      unexpected: failing
        .filter((finding) => !allowed.includes(labelOf(finding)))
        .map((f) => `${labelOf(f)}: ${f.message}`),
    },
    JSON.stringify(report.notices),
  ).toEqual({ missed: [], unexpected: [] });
  expect(new Set(labels).size, 'distinct findings').toBe(labels.length);
  for (const { kind, severity } of failing)
    if (kind !== 'stash') expect(severity, kind).toBe(WARNINGS.includes(kind) ? 'warning' : 'error');
  const notes = report.findings.filter((finding) => !failing.includes(finding)).map(labelOf);
  expect(notes).toEqual(expect.arrayContaining(marked('NOTE').flatMap((mark) => mark.labels)));
  const failedAt = failing.flatMap((finding) => finding.triggers.flatMap(({ stack }) => stack.map(placeOf)));
  expect(failedAt).toEqual(expect.arrayContaining(triggers));
  expect(report.points.tried).toBeGreaterThanOrEqual(Number(directive('TRIED') ?? 0));
  const verdict = labels.length > 0 ? 'findings' : directive('INCOMPLETE') ? 'incomplete' : 'clean';
  expect([report.verdict, exitCode], JSON.stringify(report.notices)).toEqual([verdict, EXIT_STATUS[verdict]]);
}

/** What every way of making the failure runs must agree on. */
export const essenceOf = (report) => ({
  verdict: report.verdict,
  findings: report.findings?.map((finding) => ({
    label: labelOf(finding),
    id: finding.id,
    severity: finding.severity,
    triggers: finding.triggers.map(({ call, stack }) => `${call} ${stack.map(placeOf).join(' ')}`).sort(),
  })),
});

/** Runs the case once for each list of options, checks each report against the marks, and returns them. */
export async function checkCase(name: string, optionLists: string[][], { asOrdinaryUser = false } = {}) {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'ordeal-case-'));
  try {
    const [world, cache] = [path.join(root, 'world'), path.join(root, 'cache')];
    const [workspace, outside] = [path.join(world, 'my projé'), path.join(world, 'outside')];
    const file = name.endsWith('.c') ? path.basename(name) : '.';
    fs.cpSync(path.join(CASES, name), path.join(workspace, file), { recursive: true });
    fs.mkdirSync(outside);
    fs.writeFileSync(path.join(outside, 'precious.txt'), 'keep me\n');
    await execa('chmod', ['-R', 'u+w', workspace]);
    const marks = marksIn(workspace);
    let [cli, user] = [CLI, {}];
    if (asOrdinaryUser && process.getuid?.() === 0) {
      // The checkout may lie where only root can go.
      fs.cpSync(path.dirname(CLI), path.join(root, 'dist'), {
        recursive: true,
        filter: (from) => !from.endsWith('.map'),
      });
      await execa('chown', ['-R', `${NOBODY}:${NOBODY}`, root]);
      [cli, user] = [path.join(root, 'dist', path.basename(CLI)), { uid: NOBODY, gid: NOBODY }];
    }
    const shell = execa({ cwd: workspace, env: { OUTSIDE: outside, XDG_CACHE_HOME: cache }, input: '', ...user });
    await shell('sh', ['-c', marks.directive('SETUP') ?? ':']);
    const before = entriesUnder(world);
    // Shorter than the defaults, so that cases that spin or have many points do not hold the suite up.
    const quick = ['--timeout=1', ...(marks.directive('TRIED') ? [] : ['--budget=0.5'])];
    const reports = [];
    for (const options of optionLists) {
      const command = [process.execPath, cli, 'run', '--format=json', ...quick, ...options];
      const words = ['-c', `exec "$@" ${marks.directive('RUN') ?? file}`, 'sh', ...command];
      const { stdout, stderr, exitCode } = await shell('sh', words, { reject: false });
      const error = marks.directive('ERROR');
      if (error) expect([exitCode, stdout + stderr]).toEqual([2, expect.stringMatching(new RegExp(error, 'i'))]);
      else {
        expect(stdout, stderr).toMatch(/^\{/);
        reports.push(JSON.parse(stdout));
        expectMarks(marks, reports.at(-1), exitCode);
      }
      expect(entriesUnder(world)).toEqual(before);
    }
    return reports;
  } finally {
    fs.rmSync(root, { recursive: true, force: true });
  }
}
