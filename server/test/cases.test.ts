import { describe, expect, test } from 'vitest';
import { casesOf, checkCase, essenceOf, GROUPS } from './cases/case';

// scripts/matrix.mjs --quick narrows them.
const STRATEGIES = (process.env.ORDEAL_STRATEGIES?.split(',') ?? ['rollback', 'fork', 'replay']).map((strategy) => [
  `--strategy=${strategy}`,
]);
const ABOUT_THE_KERNEL = ['hang', 'isolation', 'faults'];

describe.concurrent.each(GROUPS)('%s', (group) => {
  test.each(casesOf(group))('%s gets its verdict by rollback, fork and replay alike', async (name) => {
    const [first, ...others] = (await checkCase(name, STRATEGIES)).map(essenceOf);
    for (const other of others) expect(other).toEqual(first);
  });

  if (ABOUT_THE_KERNEL.includes(group))
    test.each(casesOf(group))('%s gets it as an ordinary user', async (name) => {
      await checkCase(name, [[]], { asOrdinaryUser: true });
    });
});
