import { expect, test } from 'vitest';
import { editorWith, eventually } from './editor';
import { LEAKS_THEN_WAITS, LEAKY, MENDED, TWO_PROGRAMS, USES_FREED } from './programs';

const EXTENSION = { options: { extension: true } };
const runs = (editor) => editor.all('ordeal/report').length;

test('findings move with edits, go when fixed, and come when made, with nothing popping up', async () => {
  const editor = await editorWith({ 'main.c': LEAKY });
  await editor.torture('main.c');
  editor.received = editor.received.filter(({ method }) => !/^window\/|^\$\/progress/.test(method));

  await editor.type('main.c', `\n\n${LEAKY}`);
  await eventually(() => expect(editor.problems('main.c')).toEqual(['leak 8']));
  await editor.save('main.c', MENDED);
  await eventually(() => expect(editor.problems('main.c')).toEqual([]));
  await editor.save('main.c', USES_FREED);
  await eventually(() => expect(editor.problems('main.c')).toEqual(['use-after-free 9']));
  expect(editor.received.filter(({ method }) => method.startsWith('window/'))).toEqual([]);
});

test('only programs that were tortured by hand are checked, when one of their own files is saved', async () => {
  const editor = await editorWith(TWO_PROGRAMS, EXTENSION);
  await editor.save('shared.c');
  await editor.torture('one.c');
  expect(runs(editor)).toBe(1);
  await editor.open('two.c');
  await editor.save('two.c');
  await editor.save('shared.c', TWO_PROGRAMS['shared.c'].replace('!keep', 'keep'));
  await eventually(() => expect(runs(editor)).toBe(2));
  expect(editor.problems('shared.c')).toEqual(['leak 4']);
  const titles = editor.all('ordeal/status').flatMap(({ running }) => running?.title ?? []);
  expect(new Set(titles)).toEqual(new Set(['one.c']));
});

test('a target of ordeal.json is checked with no command, also through its header', async () => {
  const editor = await editorWith({
    'size.h': '#define SIZE 4\n',
    'main.c':
      '#include "size.h"\n#include <stdlib.h>\nint main(void) {\n  char *text = malloc(SIZE);\n  if (text) text[3] = 0;\n  free(text);\n}\n',
    'ordeal.json': '{ "targets": { "tool": { "program": "main.c" } } }',
  });
  await editor.save('size.h', '#define SIZE 3\n');
  await eventually(() => expect(editor.problems('main.c')).toEqual(['overrun 5']));
  await editor.save('size.h', '#define SIZE 4\n');
  await eventually(() => expect(editor.problems('main.c')).toEqual([]));
});

test("a library's functions are checked again when a header is saved", async () => {
  const editor = await editorWith({
    'last.h': '#define LAST 3\n',
    'lib.c':
      '#include "last.h"\nint last(void) {\n  char bytes[4] = "abc";\n  int at = LAST;\n  return bytes[at];\n}\n',
  });
  expect(await editor.torture('lib.c')).toMatchObject({ verdict: 'clean' });
  await editor.save('last.h', '#define LAST 4\n');
  await eventually(() => expect(editor.problems('lib.c')).toEqual(['overrun 5']));
});

test('a newer save cancels the older run, whose findings never come back', async () => {
  const editor = await editorWith({ 'main.c': MENDED, 'ordeal.json': '{ "timeout": 600 }' }, EXTENSION);
  await editor.torture('main.c');
  await editor.save('main.c', LEAKS_THEN_WAITS);
  await eventually(() => expect(editor.problems('main.c')).toEqual(['leak 5']));
  // The leaking line stays, so only the end of its run can take the finding away.
  await editor.save('main.c', LEAKS_THEN_WAITS.replace(/.*(!second|!third).*\n/g, ''));
  await eventually(() => expect(editor.all('ordeal/status').at(-1)).toMatchObject({ warnings: 0 }));
  await eventually(() => expect(runs(editor)).toBe(2));
  await editor.execute('ordeal.cancel');
  expect(editor.problems('main.c')).toEqual([]);
  expect(editor.all('ordeal/report').at(-1).text).toContain('ordeal: clean');
});

test('a save that does not compile keeps the findings, beside the error', async () => {
  const editor = await editorWith({ 'main.c': LEAKY });
  await editor.torture('main.c');
  await editor.save('main.c', LEAKY.replace('free(host)', 'free(hots)'));
  await eventually(() => expect(editor.problems('main.c')).toEqual(['leak 6', 'build 12']));
  await editor.save('main.c', MENDED);
  await eventually(() => expect(editor.problems('main.c')).toEqual([]));
});

test('switching it off clears what it showed, and stops it', async () => {
  const editor = await editorWith({ 'main.c': MENDED }, EXTENSION);
  await editor.torture('main.c');
  await editor.save('main.c', LEAKY);
  await eventually(() => expect(runs(editor)).toBe(2));
  await eventually(() => expect(editor.problems('main.c')).toEqual(['leak 6']));
  await editor.configure({ runOnSave: false });
  await eventually(() => expect(editor.problems('main.c')).toEqual([]));

  editor.received = [];
  await editor.save('main.c');
  await editor.lenses('main.c');
  await editor.execute('ordeal.cancel');
  expect(editor.all('ordeal/status').filter(({ running }) => running)).toEqual([]);
  await editor.torture('main.c');
  expect(editor.problems('main.c')).toEqual(['leak 6']);
  await editor.execute('ordeal.clear');
  expect(editor.problems('main.c')).toEqual([]);
});
