import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { editorWith } from '../../server/test/lsp/editor';
import { USES_FREED } from '../../server/test/lsp/programs';
import { chooseDebugger } from '../src/debuggers';

const OLD_GDB = { command: 'gdb', speaksDap: false };

async function prepared() {
  const editor = await editorWith({ 'main.c': USES_FREED }, { options: { extension: true } });
  const { findings } = await editor.torture('main.c');
  return { editor, run: await editor.request('ordeal/prepareDebug', findings[0]) };
}

test('with no debugger, the message says what to install', () => {
  expect(() => chooseDebugger({ cpptools: true })).toThrow(/Install gdb 14/);
  expect(() => chooseDebugger({ gdb: OLD_GDB, cpptools: false })).toThrow(/C\/C\+\+ or CodeLLDB extension/);
});

test("each adapter starts behind the confinement, and the run's files go when the session ends", async () => {
  const { editor, run } = await prepared();
  expect(run.confinement).not.toEqual([]);
  for (const installed of [{ gdb: { command: 'gdb', speaksDap: true } }, { codeLldb: '/codelldb' }]) {
    expect(chooseDebugger(installed)(run).adapter.slice(0, run.confinement.length)).toEqual(run.confinement);
  }
  await editor.notify('ordeal/endDebug', { token: run.token });
  await expect.poll(() => fs.existsSync(run.scratch), { timeout: 60_000 }).toBe(false);
  await expect(editor.request('ordeal/prepareDebug', { uri: editor.uri('main.c'), id: 'none' })).rejects.toThrow(
    'is gone',
  );
});

test('the pipe that cpptools is given leads to a confined gdb, which stops at the failing call', async () => {
  const { editor, run } = await prepared();
  const { program, pipeTransport } = chooseDebugger({ gdb: OLD_GDB, cpptools: true })(run).configuration;
  const witness = path.join(editor.folder, 'written');
  const gdb = execa(pipeTransport.pipeProgram, [...pipeTransport.pipeArgs, 'gdb --interpreter=mi'], {
    env: pipeTransport.pipeEnv,
    cwd: pipeTransport.pipeCwd,
  });
  gdb.stdin.write(`shell touch "${witness}"\n-file-exec-and-symbols ${JSON.stringify(program)}\n-exec-run\n`);
  let stop;
  for await (const line of gdb) {
    if (!line.startsWith('*stopped') && !line.startsWith('^error')) continue;
    stop = line;
    gdb.stdin.end('-gdb-exit\n');
  }
  expect(stop).toMatch(/func="main".*line="7"/);
  expect(fs.existsSync(witness)).toBe(false);
});
