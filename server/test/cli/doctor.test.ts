import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from './sandbox';

test('a working machine passes the self-test', async () => {
  const { exitCode, stdout } = await sandbox().ordeal(['doctor']);
  expect(stdout).toMatch(/^ok +compiler +(gcc|clang) \d+.*^ok +kernel .*^ok +self-test +found 3 planted bugs/ms);
  expect(exitCode).toBe(0);
});

test('each missing tool comes with its cure', async () => {
  const { exitCode, stdout } = await sandbox().ordeal(['doctor'], { env: { PATH: '/nonexistent', CC: undefined } });
  expect(stdout).toMatch(/^failed +compiler +No C compiler.*Install/m);
  expect(stdout).toMatch(/^limited +debugger +gdb is not on PATH. Install/m);
  expect(stdout).toMatch(/^skipped +self-test/m);
  expect(exitCode).toBe(2);
});

test('the self-test fails with a compiler that leaves the checks out', async () => {
  const { ordeal, workspace } = sandbox({ 'blind-cc': '#!/bin/sh\nexec cc "$@" -fno-sanitize=all\n' });
  const CC = path.join(workspace, 'blind-cc');
  fs.chmodSync(CC, 0o755);
  const { exitCode, stdout } = await ordeal(['doctor'], { env: { CC } });
  expect(stdout).toMatch(/^failed +self-test/m);
  expect(exitCode).toBe(2);
});
