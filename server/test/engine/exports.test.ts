import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { asset } from '../../src/assets';

// Any other name could take the place of one of the program's own.
test('the runtime exports exactly its intended symbols', async () => {
  const { stdout } = await execa('nm', ['--dynamic', '--defined-only', '--format=just-symbols', asset('libordeal.so')]);
  const intended = fs.readFileSync(path.join(__dirname, 'fixtures/exports.txt'), 'utf8').trim().split(/\s+/);
  expect(stdout.split('\n').sort()).toEqual(intended.sort());
});
