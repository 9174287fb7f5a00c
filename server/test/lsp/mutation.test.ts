import { expect, test } from 'vitest';
import { editorWith, eventually } from './editor';
import { MENDED, TWO_PROGRAMS } from './programs';

const mutate = (editor, file) => editor.execute('ordeal.mutate', editor.uri(file));

test('a planted bug that goes unnoticed is a hint, which moves with edits and goes with the next check', async () => {
  const editor = await editorWith({ 'main.c': MENDED });
  await editor.torture('main.c');
  const outcome = await mutate(editor, 'main.c');
  expect(outcome.summary).toMatch(/^Planted bugs: score [\d.]+%.*never reached/);
  expect(outcome.report).toContain('Survived, never reached');
  const hints = editor.diagnostics('main.c').filter(({ message }) => message.includes('never reached'));
  expect(new Set(hints.map(({ severity, range }) => `${severity} ${range.start.line + 1}`))).toEqual(new Set(['4 10']));
  expect(await editor.actions('main.c', hints[0].range)).toMatchObject([
    { command: { command: 'ordeal.addScenario' } },
  ]);

  await editor.type('main.c', `\n${MENDED}`);
  await eventually(() => expect(editor.problems('main.c')).toContain('survivor 11'));
  await editor.save('main.c');
  await eventually(() => expect(editor.problems('main.c')).toEqual([]));
});

test('it asks which program, and says when there is nowhere to plant a bug', async () => {
  const editor = await editorWith(TWO_PROGRAMS);
  editor.choose = ({ actions }) => actions.find(({ title }) => title === 'one');
  expect(await mutate(editor, 'shared.c')).toMatchObject({ verdict: 'planted' });
  expect(await mutate(editor, 'one.c')).toMatchObject({ verdict: 'error', summary: expect.stringMatching(/nowhere/) });
});
