// Each NAME.c of test-fixtures/fixes has one finding. NAME.fixed.c is what its preferred quick fix must make of it;
// without that file, no fix of the code may be offered.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { editorWith } from './editor';
import { LEAKY, STASHES } from './programs';

const FOLDER = path.join(import.meta.dirname, '../../../test-fixtures/fixes');
const read = (name) => fs.readFileSync(path.join(FOLDER, name), 'utf8');
const names = fs.readdirSync(FOLDER).filter((name) => !name.endsWith('.fixed.c'));
const fixedName = (name) => name.replace(/\.c$/, '.fixed.c');
const hasFix = (name) => fs.existsSync(path.join(FOLDER, fixedName(name)));

async function actionsFor(text) {
  const editor = await editorWith({ 'main.c': text });
  await editor.torture('main.c');
  expect(editor.diagnostics('main.c')).toHaveLength(1);
  return { editor, actions: await editor.actions('main.c', editor.diagnostics('main.c')[0].range) };
}

async function expectCured(text, isWanted) {
  const { editor, actions } = await actionsFor(text);
  const action = actions.find(isWanted);
  await editor.applyEdit(action.edit);
  const { line } = action.diagnostics[0].range.start;
  const around = { start: { line: 0, character: 0 }, end: { line: line + 9, character: 0 } };
  expect((await editor.actions('main.c', around)).map(({ title }) => title)).not.toContain(action.title);
  expect(await editor.torture('main.c')).toMatchObject({ verdict: 'clean', findings: [] });
  expect(editor.problems('main.c')).toEqual([]);
  return editor.text('main.c');
}

const isPreferred = (action) => action.isPreferred;

test.each(names.filter(hasFix))('the fix of %s takes its finding away and brings no other', async (name) => {
  expect(await expectCured(read(name), isPreferred)).toBe(read(fixedName(name)));
});

test.each(names.filter((name) => !hasFix(name)))('%s has no certain fix', async (name) => {
  const { actions } = await actionsFor(read(name));
  expect(actions.map(({ title }) => title)).toEqual([expect.stringMatching(/^Ignore/)]);
});

test('a fix keeps CRLF', async () => {
  const crlf = (name) => read(name).replaceAll('\n', '\r\n');
  expect(await expectCured(crlf('free-own-line-braces.c'), isPreferred)).toBe(crlf('free-own-line-braces.fixed.c'));
});

test('an ignore comment takes the finding away', async () => {
  const text = await expectCured(LEAKY, ({ title }) => title.startsWith('Ignore'));
  expect(text).toContain('    // ordeal: ignore leak on purpose\n    char *user');
});

test.each([
  ['keeps buf', STASHES.replace(/\nvoid flush[^]*/, '')],
  [
    'require len >= 2',
    '#include <stddef.h>\n\nint second(const char *buf, size_t len) {\n    return len > 9 ? 0 : buf[1];\n}\n',
  ],
])('stating "%s" takes the finding away', async (contract, text) => {
  expect(await expectCured(text, ({ title }) => title.startsWith('State'))).toContain(`// ordeal: ${contract}\n`);
});

test("a blind spot's quick fix makes the pool fail too", async () => {
  const text = read('../cases/pool/arena-overrun.c').replace(/.*(ordeal:|!name).*\n/g, '');
  const editor = await editorWith({ 'main.c': text });
  await editor.torture('main.c');
  const [notice, ...others] = editor.diagnostics('main.c');
  expect([notice.code, others]).toEqual(['blind-spot', []]);
  const [action] = await editor.actions('main.c', notice.range);
  expect(action.title).toMatch(/\/\/ ordeal: allocates/);
  await editor.applyEdit(action.edit);
  await editor.torture('main.c');
  expect(editor.diagnostics('main.c').map(({ code }) => code)).toEqual(['null-deref']);
});
