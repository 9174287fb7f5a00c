import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CancellationTokenSource } from 'vscode-languageserver-protocol';
import { URI } from 'vscode-uri';
import { KINDS } from '../../src/model';
import { Editor, editorWith, eventually, makeWorkspace, uriOf } from './editor';
import { LEAKS_THEN_WAITS, LEAKY, MENDED, STASHES, TWO_PROGRAMS, USES_FREED, WANTS_ARGUMENTS } from './programs';

const EXTENSION = { options: { extension: true } };
const lines = (ranges) => ranges.map(({ start }) => start.line + 1);

test('a finding underlines its expression, tells its story in order and links to the manual', async () => {
  const editor = await editorWith({ 'main.c': USES_FREED });
  expect(editor.initialized.capabilities.executeCommandProvider.commands).toContain('ordeal.tortureFile');
  await editor.torture('main.c');

  expect(editor.problems('main.c')).toEqual(['use-after-free 9']);
  const [{ source, severity, range, relatedInformation, codeDescription }] = editor.diagnostics('main.c');
  expect([source, severity, editor.underlined('main.c', range)]).toEqual(['ordeal', 1, 'count[0]']);
  const story = lines(relatedInformation.map(({ location }) => location.range));
  expect(story.filter((line) => line !== 7).slice(0, 2)).toEqual([5, 8]);
  expect(story.indexOf(7)).toBeLessThan(story.indexOf(8));
  expect(story).toContain(7);
  const manual = URI.parse(codeDescription.href);
  expect(manual.fragment).toBe('use-after-free');
  const headings = fs.readFileSync(manual.fsPath, 'utf8').match(/(?<=^#+ `?)[a-z-]+(?=`?$)/gm);
  expect(headings).toEqual(expect.arrayContaining([...KINDS]));
  expect(editor.all('$/progress').map(({ value }) => value.kind)).toContain('begin');

  const hover = await editor.ask('textDocument/hover', 'main.c', { position: range.start });
  expect(hover.contents.value).toMatch(/in main at main\.c:8[^]*Last output:\s+```text\nno room\n```/);
  expect(await editor.ask('textDocument/hover', 'main.c', { position: { line: 0, character: 0 } })).toBeNull();
});

test('lenses and marks tell what was survived, what was not, and what was never reached', async () => {
  const editor = await editorWith({ 'main.c': LEAKY }, EXTENSION);
  expect(await editor.lenses('main.c')).toEqual(['5 Torture']);
  await editor.torture('main.c');
  expect((await editor.lenses('main.c')).sort()).toEqual([
    '5 1 warning · 2 of 2 failures tried',
    '5 Torture',
    '6 1 failure survived',
    '8 leaks when this fails · Debug',
  ]);
  const { tried, unreached } = await editor.request('ordeal/calls', { uri: editor.uri('main.c') });
  expect([lines(tried).sort(), lines(unreached)]).toEqual([[6, 8], [10]]);

  await editor.type('main.c', `\n${LEAKY}`);
  await editor.configure({ codeLens: 'functions' });
  await expect
    .poll(() => editor.lenses('main.c'))
    .toEqual(['6 Torture', '6 1 warning · 2 of 2 failures tried · edited since']);
});

test('no failure is called survived by a program that goes wrong without any', async () => {
  const editor = await editorWith({ 'main.c': MENDED.replace('    free(host);\n', '') });
  await editor.torture('main.c');
  expect(await editor.lenses('main.c')).toEqual(expect.arrayContaining(['6 1 failure tried', '8 leaks']));
});

test("one scenario's bug says nothing of the calls of another, and shared scenarios are tests", async () => {
  const text =
    '#include <stdlib.h>\nint main(int argc, char **argv) {\n  if (argc > 1) return !malloc(1);\n  free(malloc(1));\n}\n';
  const scenarios = [{ name: 'sound' }, { name: 'leaky', args: ['x'] }];
  const editor = await editorWith({ 'main.c': text, 'ordeal.json': JSON.stringify({ scenarios }) });
  const [sound, leaky] = await editor.request('ordeal/tests', { uri: editor.uri('ordeal.json') });
  expect(await editor.execute('ordeal.torture', sound.check)).toMatchObject({ verdict: 'clean' });
  expect(await editor.execute('ordeal.torture', leaky.check)).toMatchObject({ verdict: 'findings' });
  await editor.torture('main.c');
  expect(await editor.lenses('main.c')).toEqual(expect.arrayContaining(['3 leaks', '4 1 failure survived']));
});

test('an unsaved file is tested as it is on the screen', async () => {
  const editor = await editorWith({ 'main.c': MENDED });
  await editor.type('main.c', `// moved\n${LEAKY}`);
  await editor.torture('main.c');
  expect(editor.problems('main.c')).toEqual(['leak 7']);
  expect(fs.readFileSync(path.join(editor.folder, 'main.c'), 'utf8')).toBe(MENDED);
});

test('columns are right after a byte-order mark, CRLF, tabs and other alphabets', async () => {
  const text = `\uFEFF${LEAKY.replace('    char *user', '\t/* 😀 é */ char *user').replaceAll('\n', '\r\n')}`;
  const editor = await editorWith({ 'main.c': text });
  await editor.torture('main.c');
  expect(editor.diagnostics('main.c').map(({ range }) => editor.underlined('main.c', range))).toEqual([
    'strdup("user")',
  ]);
});

test('a compile error and a wrong ordeal.json lie on their lines, and go when mended', async () => {
  const editor = await editorWith({ 'main.c': MENDED.replace('free(host)', 'free(hots)') });
  expect(await editor.torture('main.c')).toMatchObject({ verdict: 'error' });
  expect(editor.problems('main.c')).toEqual(['build 12']);
  expect(editor.all('window/showMessage')).toMatchObject([{ type: 1 }]);

  await editor.open('ordeal.json', '{\n  "budget": "long"\n}');
  await editor.type('main.c', MENDED);
  await editor.torture('main.c');
  expect([editor.problems('main.c'), editor.problems('ordeal.json')]).toEqual([[], ['build 2']]);
  await editor.type('ordeal.json', '{}');
  expect(await editor.torture('main.c')).toMatchObject({ verdict: 'clean' });
  expect(editor.problems('ordeal.json')).toEqual([]);
});

test('a malformed comment is a diagnostic on its line', async () => {
  const editor = await editorWith({ 'main.c': `// ordeal: ignroe leak\n${MENDED}` });
  await editor.torture('main.c');
  expect(editor.problems('main.c')).toEqual(['bad-comment 1']);
});

test('bad arguments and documents that are no files get an answer, and the server goes on', async () => {
  const editor = await editorWith({ 'main.c': MENDED });
  await expect(editor.execute('ordeal.tortureFile')).rejects.toThrow("takes a document's URI");
  await expect(editor.execute('constructor')).rejects.toThrow('has no command');
  expect((await editor.execute('ordeal.tortureFile', 'untitled:1')).summary).toMatch(/Save this one/);
  expect(await editor.torture('missing.c')).toMatchObject({ verdict: 'error' });
  expect(await editor.torture('main.c')).toMatchObject({ verdict: 'clean' });
});

test('findings show while the run goes on, and a cancelled run is not called clean', async () => {
  const editor = await editorWith({ 'main.c': LEAKS_THEN_WAITS, 'ordeal.json': '{ "timeout": 600 }' });
  const cancellation = new CancellationTokenSource();
  const params = { command: 'ordeal.tortureFile', arguments: [editor.uri('main.c')] };
  const running = editor.request('workspace/executeCommand', params, cancellation.token);
  await eventually(() => expect(editor.problems('main.c')).toEqual(['leak 5']));
  expect(await editor.lenses('main.c')).toContain('7 leaks when this fails');
  cancellation.cancel();
  expect(await running).toMatchObject({ verdict: 'cancelled' });
  expect(editor.problems('main.c')).toEqual(['leak 5']);
});

test('a new run replaces the old', async () => {
  const editor = await editorWith({ 'main.c': LEAKS_THEN_WAITS, 'ordeal.json': '{ "timeout": 600 }' });
  const old = editor.torture('main.c');
  await eventually(() => expect(editor.problems('main.c')).toEqual(['leak 5']));
  await editor.type('main.c', MENDED);
  expect(await Promise.all([old, editor.torture('main.c')])).toMatchObject([
    { verdict: 'cancelled' },
    { verdict: 'clean' },
  ]);
  expect(editor.problems('main.c')).toEqual([]);
});

test('it asks once which program, and remembers until it is asked to choose again', async () => {
  const editor = await editorWith(TWO_PROGRAMS);
  expect(await editor.torture('shared.c')).toMatchObject({ verdict: 'cancelled' });
  editor.choose = ({ actions }) => actions.find(({ title }) => title.includes('two'));
  await editor.torture('shared.c');
  await editor.torture('shared.c');
  expect(editor.problems('shared.c')).toEqual(['leak 4']);
  expect(editor.all('window/showMessageRequest')).toHaveLength(2);

  editor.choose = ({ actions }) => actions.find(({ title }) => title.includes('one'));
  await editor.execute('ordeal.chooseProgram', editor.uri('shared.c'));
  expect(editor.problems('shared.c')).toEqual([]);
});

test('a new server takes over the choices and the checks on save', async () => {
  const first = await editorWith(TWO_PROGRAMS, EXTENSION);
  first.choose = ({ choices }) => choices.find((name) => name.includes('two'));
  await first.torture('shared.c');
  const memory = first.all('ordeal/memory').at(-1);

  const second = await Editor.start(first.folder, { options: { extension: true, memory } });
  await second.open('shared.c');
  await second.save('shared.c');
  await eventually(() => expect(second.problems('shared.c')).toEqual(['leak 4']));
  expect(await second.torture('shared.c')).toMatchObject({ verdict: 'findings' });
  expect(second.all('ordeal/choose')).toEqual([]);
});

test('a usage message is no clean bill, and its quick fix adds a scenario', async () => {
  const editor = await editorWith({ 'main.c': WANTS_ARGUMENTS });
  await editor.torture('main.c');
  expect(editor.problems('main.c')).toEqual(['usage 5']);
  expect(await editor.lenses('main.c')).toContain('5 Not tested: it needs arguments');

  const [{ command }] = await editor.actions('main.c', editor.diagnostics('main.c')[0].range);
  await editor.execute(command.command, ...command.arguments, `'two words' "$HOME"`);
  const { targets } = JSON.parse(editor.text('ordeal.json'));
  expect(Object.values(targets)).toEqual([{ scenarios: [{ args: ['two words', '$HOME'] }] }]);
  await editor.save('ordeal.json');
  await eventually(() => expect(editor.problems('main.c')).toEqual(['leak 7']));
});

test('a scenario for an unreached call is added beside the run with no arguments', async () => {
  const editor = await editorWith({ 'main.c': MENDED });
  await editor.torture('main.c');
  const at = { line: 9, character: 0 };
  const [{ command }] = await editor.actions('main.c', { start: at, end: at });
  await editor.execute(command.command, ...command.arguments, '1 2 3 4 5');
  expect(Object.values(JSON.parse(editor.text('ordeal.json')).targets)[0].scenarios).toHaveLength(2);
  await editor.torture('main.c');
  expect((await editor.request('ordeal/calls', { uri: editor.uri('main.c') })).unreached).toEqual([]);
});

test("a function's lens tortures it alone", async () => {
  const editor = await editorWith({ 'queue.c': STASHES });
  const [{ command }] = await editor.ask('textDocument/codeLens', 'queue.c');
  await editor.execute(command.command, ...command.arguments);
  expect(editor.problems('queue.c')).toEqual(['stash 6']);
  expect(await editor.lenses('queue.c')).toContainEqual(expect.stringMatching(/^5 1 (error|warning) · \d+ inputs$/));
});

test('a function that cannot be called gets its reason, and no squiggle', async () => {
  const editor = await editorWith({ 'lib.c': 'struct opaque;\nint use(struct opaque *it) { return it != 0; }\n' });
  expect(await editor.torture('lib.c')).toMatchObject({
    skipped: true,
    summary: expect.stringMatching(/^use was skipped/),
  });
  expect(editor.problems('lib.c')).toEqual([]);
  expect(await editor.lenses('lib.c')).toContainEqual(expect.stringMatching(/^2 Skipped: /));
});

test('targets and scenarios are tests, and running one scenario keeps the findings of the others', async () => {
  const scenarios = [{ name: 'leaks', args: ['x'] }, { name: 'helps' }];
  const config = JSON.stringify({ targets: { tool: { program: 'main.c', scenarios } } }, undefined, 2);
  const editor = await editorWith({ 'main.c': WANTS_ARGUMENTS.replace('usage: %s NAME', '%s'), 'ordeal.json': config });
  const [tool] = await editor.request('ordeal/tests', { uri: editor.uri('ordeal.json') });
  expect([tool.label, ...tool.children.map(({ label }) => label)]).toEqual(['tool', 'leaks', 'helps']);
  await editor.execute('ordeal.torture', tool.check);
  expect((await editor.execute('ordeal.torture', tool.children[1].check)).findings).toEqual([]);
  expect(editor.problems('main.c')).toContain('leak 7');
  await editor.type(
    'main.c',
    editor.text('main.c').replace('if (!copy) return 1;', 'if (!copy) return free(name), 1;'),
  );
  await editor.execute('ordeal.torture', tool.children[0].check);
  expect(editor.problems('main.c')).not.toContain('leak 7');
});

test('each folder of a multi-root workspace is its own project, and takes its findings with it', async () => {
  const [a, b] = [makeWorkspace({ 'main.c': LEAKY }), makeWorkspace({ 'src/main.c': USES_FREED })];
  const editor = await Editor.start(a, { folders: [a, b] });
  const [inA, inB] = [uriOf(a, 'main.c'), uriOf(b, 'src/main.c')];
  await Promise.all([editor.torture(inA), editor.torture(inB)]);
  expect([editor.problems(inA), editor.problems(inB)]).toEqual([['leak 6'], ['use-after-free 9']]);
  await editor.notify('workspace/didChangeWorkspaceFolders', {
    event: { added: [], removed: [{ uri: uriOf(b), name: '' }] },
  });
  await eventually(() => expect([editor.problems(inA), editor.problems(inB)]).toEqual([['leak 6'], []]));
});

test.each([
  ['link', 'link'],
  ['link', 'real'],
  ['real', 'link'],
])(
  'with the folder opened as %s and the file under %s, findings go to the URI that is open',
  async (folder, opened) => {
    const top = makeWorkspace({ 'real/main.c': MENDED });
    fs.symlinkSync('real', path.join(top, 'link'));
    const editor = await Editor.start(path.join(top, folder));
    const uri = uriOf(top, opened, 'main.c');
    await editor.open(uri, LEAKY);
    await editor.torture(uri);
    expect(new Set(editor.all('textDocument/publishDiagnostics').map((sent) => sent.uri))).toEqual(new Set([uri]));
    expect(editor.problems(uri)).toEqual(['leak 6']);
  },
);

test("a program's output stays text in a hover", async () => {
  const output = String.raw`\x1b[2J\n${'```'}\n[run](command:workbench.action.quit) <img src=x>\n`;
  const editor = await editorWith({ 'main.c': USES_FREED.replace('no room\\n', output) });
  await editor.torture('main.c');
  const position = editor.diagnostics('main.c')[0].range.start;
  const { value } = (await editor.ask('textDocument/hover', 'main.c', { position })).contents;
  expect(value).toContain('````text\n\\x1b[2J\n```\n[run](command:workbench.action.quit) <img src=x>\n````');
});

test.each([
  ['a setting cannot', { settings: { runUnconfined: true, unconfined: true } }, false],
  ['the start-up option can', { options: { unconfined: true } }, true],
])('%s switch confinement off', async (_, setUp, writes) => {
  const witness = path.join(makeWorkspace({}), 'written');
  const program = `#include <sys/syscall.h>\n#include <fcntl.h>\n#include <unistd.h>\nint main(void) { return syscall(SYS_mkdirat, AT_FDCWD, "${witness}", 0700) != 0; }\n`;
  const editor = await editorWith({ 'main.c': program }, setUp);
  await editor.torture('main.c');
  expect(fs.existsSync(witness)).toBe(writes);
  expect(editor.problems('main.c')).toEqual(writes ? ['unconfined 4'] : ['denied 4', 'lost 4']);
});
