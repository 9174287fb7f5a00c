import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { writeFiles } from '../../../scripts/lib/project.mjs';
import { Context } from '../../src/lsp/context';
import { EditMap } from '../../src/lsp/edit-map';
import { notificationText } from '../../src/lsp/notification-text';
import { linesToTryFirst } from '../../src/lsp/on-save';
import { Snapshot } from '../../src/lsp/snapshot';
import { makeWorkspace, uriOf } from './editor';

const BEFORE = 'int a;\n  p = malloc(n);\nint b;\n';
const CALL = { file: 'a.c', line: 2, column: 7, endLine: 2, endColumn: 16 };

function underlined(after, location = CALL, before = BEFORE) {
  const range = new EditMap(before, after).range(location);
  return range && `${range.start.line + 1} ${TextDocument.create('', 'c', 0, after).getText(range)}`;
}

test.each([
  ['nothing', BEFORE, '2 malloc(n)'],
  ['lines above', `\n\n${BEFORE}`, '4 malloc(n)'],
  ['text before it', BEFORE.replace('p =', 'char *longer ='), '2 malloc(n)'],
  ['text inside it', BEFORE.replace('(n)', '(n + 1)'), '2 malloc(n + 1)'],
  ['line endings', BEFORE.replaceAll('\n', '\r\n'), '2 malloc(n)'],
  ['its line deleted', 'int a;\nint b;\n', undefined],
  ['its line rewritten', 'int a;\n  p = pool();\nint b;\n', undefined],
  ['a great many lines above', `${'x\n'.repeat(5000)}${BEFORE}`, '5002 malloc(n)'],
])('a range follows a change of %s', (_, after, expected) => {
  expect(underlined(after)).toBe(expected);
});

test('a location with no column is its line without the indentation', () => {
  expect(underlined(BEFORE, { file: 'a.c', line: 2 })).toBe('2 p = malloc(n);');
  expect(underlined('', { file: 'a.c', line: 1 }, '')).toBe('1 ');
});

test('whatever lines come before and after, the range stays on its expression', async () => {
  const lines = fc.array(fc.constantFrom('}\n', '\n', 'int a;\n', '  free(p);\n', '// é😀\n'));
  const property = fc.property(lines, lines, (above, below) => {
    const after = [...above, BEFORE, ...below].join('');
    expect(underlined(after)).toBe(`${above.length + 2} malloc(n)`);
  });
  await fc.assert(property, { seed: 1 });
});

test("last time's failed calls and the edited functions go first, at their new lines", async () => {
  const text = 'void a(void) {\n  malloc(1);\n}\nvoid b(void) {\n}\nvoid c(void) {\n}\n';
  const workspace = makeWorkspace({ 'a.c': text });
  const context = new Context({});
  context.documents.openIn = () => ['a.c'];
  const snapshot = new Snapshot(context.documents, workspace);
  const findings = [{ triggers: [{ stack: [{ file: 'a.c', line: 2 }] }] }];
  context.results.add({ check: { uri: uriOf(workspace, 'a.c') }, snapshot, report: {}, findings });
  writeFiles(workspace, { 'a.c': `int x;\n${text.replace('c(void) {', 'c(void) {\n  x++;')}` });
  expect(await linesToTryFirst(context, workspace)).toEqual([
    { file: 'a.c', fromLine: 3, toLine: 3 },
    { file: 'a.c', fromLine: 7, toLine: 9 },
  ]);
});

test('no link or escape sequence gets into a notification', () => {
  expect(notificationText('[a](command:x)\x1b[2J\n b')).toBe('[a] (command:x)\\x1b[2J b');
});
