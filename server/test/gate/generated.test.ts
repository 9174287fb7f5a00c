import { expect, test } from 'vitest';
import { torture } from '../../src/torture';
import { sandbox } from '../cli/sandbox';
import { IS_FULL, requestFor } from './examples';
import { BUGS, generate } from './generator';
import { oracleFaults } from './oracle';

const SEEDS = IS_FULL ? 20 : 2;
const CORRECT_PER_SEED = 5;
/** AddressSanitizer does not look for these, and takes no deadlock for a hang before its alarm. */
const BEYOND_ORACLE = ['fd-leak', 'uninit', 'hang'];

const seeds = (count) => Array.from({ length: count }, (_, index) => index + 1);
const PROGRAMS = [
  ...seeds(SEEDS * CORRECT_PER_SEED).map((seed) => ['correct', seed] as const),
  ...Object.keys(BUGS).flatMap((name) => seeds(SEEDS).map((seed) => [name, seed] as const)),
];

test.each(PROGRAMS)('%s, seed %d', async (name, seed) => {
  const { files, answer } = generate(seed, name === 'correct' ? undefined : name);
  const listing = files['main.c']
    .split('\n')
    .map((line, index) => `${index + 1} ${line}`)
    .join('\n');
  const request = { ...requestFor(files), exhaustive: true };
  const reports = [];
  for (const strategy of ['rollback', 'fork', 'replay'] as const) {
    const { verdict, incomplete, findings, points, error } = await torture({ ...request, strategy });
    const told = findings.map(({ kind, location, triggers }) => ({
      kind,
      line: location.line,
      needsFailure: triggers.length > 0,
    }));
    expect({ verdict, incomplete: !!incomplete, told, error }, `${strategy}\n${listing}`).toEqual({
      verdict: answer.length > 0 ? 'findings' : 'clean',
      incomplete: false,
      told: answer,
    });
    // The remaining points of a stack that has hung may be skipped.
    if (answer[0]?.kind !== 'hang') expect(points.tried).toBe(points.total);
    reports.push({
      points: points.total,
      findings: findings.map(({ id, severity, location, triggers }) => ({ id, severity, location, triggers })),
    });
  }
  expect(reports[1]).toEqual(reports[0]);
  expect(reports[2]).toEqual(reports[0]);
});

test.each(PROGRAMS.filter(([name, seed]) => (IS_FULL || seed === 1) && !BEYOND_ORACLE.includes(BUGS[name]?.kind)))(
  'the oracle agrees with the known answer: %s, seed %d',
  async (name, seed) => {
    const { files, answer } = generate(seed, name === 'correct' ? undefined : name);
    const faults = await oracleFaults(sandbox(files).workspace, [{ name }]);
    expect(faults.length > 0, `${faults}\n${files['main.c']}`).toBe(answer.length > 0);
  },
);
