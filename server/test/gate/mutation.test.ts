// A tester that has gone blind still passes every correct program. These floors may only ever rise.
import { expect, test } from 'vitest';
import { mutate } from '../../src/mutate/mutate';
import { sandbox } from '../cli/sandbox';
import { filesOfExample, IS_FULL, requestFor } from './examples';
import { oracleFaults } from './oracle';
import { SURVIVORS } from './survivors';

const FLOORS = { commands: 83.7, 'line-reader': 86.9, 'largest-square': 94.8 };
/** Killed mutants that the oracle must kill too, which shows that it is not blind either. */
const CONTROLS = 2;

const nameOf = ({ location, status, diff }) => `${location.file}:${location.line} ${status}: ${diff.after}`;

function withMutant(files, { location: { file, line }, diff }) {
  const lines = files[file].split('\n');
  expect(lines[line - 1].trim()).toBe(diff.before);
  return { ...files, [file]: lines.with(line - 1, diff.after).join('\n') };
}

test.each(Object.entries(FLOORS))(
  '%s: at least %d%% of the mutants are killed',
  { timeout: 900_000 },
  async (name, floor) => {
    const files = filesOfExample(name);
    const report = await mutate({ ...requestFor(files), exhaustive: true, minScore: floor });
    expect(report).toMatchObject({ verdict: 'passed', counts: { invalid: 0, untested: 0 } });
    const killed = report.mutants.filter(({ status }) => status === 'killed');
    const survivors = report.mutants.filter(({ status }) => status !== 'killed');
    expect(survivors.map(nameOf).sort()).toEqual(Object.values(SURVIVORS[name]).flat().sort());

    const { scenarios } = JSON.parse(files['ordeal.json']);
    const known = await oracleFaults(sandbox(files).workspace, scenarios);
    const killedByOracle = async (mutants) => {
      const names = [];
      for (const mutant of mutants) {
        const faults = await oracleFaults(sandbox(withMutant(files, mutant)).workspace, scenarios);
        if (faults.some((fault) => !known.includes(fault))) names.push(nameOf(mutant));
      }
      return names;
    };
    expect(await killedByOracle(survivors)).toEqual([]);
    const controls = killed.filter(({ killedBy }) => killedBy.kind === 'leak').slice(-CONTROLS);
    expect(await killedByOracle(controls)).toHaveLength(CONTROLS);
    if (!IS_FULL) return;
    const shared = await killedByOracle(killed);
    const ours = killed.filter((mutant) => !shared.includes(nameOf(mutant)));
    console.log(
      `${name}: ${report.mutants.length} mutants; Ordeal kills ${killed.length}, the oracle ${shared.length}`,
    );
    console.log(ours.map((mutant) => `only Ordeal (${mutant.killedBy.kind}): ${nameOf(mutant)}`).join('\n'));
  },
);
