import { execaSync } from 'execa';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { Symbolizer } from '../src/binary/symbolizer';
import { parseContract } from '../src/source/contracts';
import { withSyntaxTree } from '../src/source/parser';
import { SourceFile, Sources } from '../src/source/sources';

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'ordeal-source-'));
afterAll(() => fs.rmSync(folder, { recursive: true }));

const fileOf = (text) => new SourceFile('a.c', Buffer.from(text));
const textAt = (source, { line, column, endColumn }) => source.lines[line - 1].slice(column - 1, endColumn - 1);

const SAVINGS = {
  plain: (text) => Buffer.from(text),
  'BOM and CRLF': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  'Latin-1': (text) => Buffer.from(text.replaceAll('😀', 'ü'), 'latin1'),
  'lone CR': (text) => Buffer.from(text.replaceAll('\n', '\r')),
};

test('unsaved text stands in for the disk, and a missing file is undefined', () => {
  fs.writeFileSync(path.join(folder, 'saved.c'), 'old');
  expect(new Sources(folder).get('saved.c').text).toBe('old');
  expect(new Sources(folder, new Map([['saved.c', 'new']])).get('saved.c').text).toBe('new');
  expect(new Sources(folder).get('missing.c')).toBeUndefined();
});

describe('expressionAt', () => {
  const program = `int one(int *p) { /* é */ return p[1] + p[2]; }
struct node { int value; struct node *next; };
int two(struct node *n, int *p, int *q) {
\t/* é 😀 */ p[3] = *q + n->value;
\t(*q)++; // é
\treturn one(p) + /* é */ one(q);
}
`;

  /** What each call in the compiled code is about: the compiler checks every access by a call. */
  async function expressionsCalled(compiler, bytes) {
    const [file, library] = [path.join(folder, 'a.c'), path.join(folder, 'a.so')];
    fs.writeFileSync(file, bytes);
    const threshold = 'asan-instrumentation-with-call-threshold=0';
    const flags = compiler === 'gcc' ? ['--param', threshold] : ['-mllvm', `-${threshold}`];
    execaSync(compiler, ['-g', '-w', '-shared', '-fPIC', '-fsanitize=kernel-address', ...flags, file, '-o', library]);
    const [symbolizer, source] = [new Symbolizer(library), new SourceFile('a.c', bytes)];
    const calls = execaSync('objdump', ['-d', library]).stdout.matchAll(/(\w+):.*(?:call|bl)\s.*<(__asan_[ls]|one)/g);
    const texts = [];
    for (const [, address, callee] of calls) {
      const { line, column } = symbolizer.locate(parseInt(address, 16));
      texts.push(textAt(source, await source.expressionAt(line, column, callee === 'one' ? 'call' : 'access')));
    }
    return new Set(texts);
  }

  test.each(['gcc', 'clang'].flatMap((compiler) => Object.keys(SAVINGS).map((saving) => [compiler, saving])))(
    'finds what %s points at in a file saved as %s',
    async (compiler, saving) => {
      expect(await expressionsCalled(compiler, SAVINGS[saving](program))).toEqual(
        new Set(['p[1]', 'p[2]', 'p[3]', '*q', 'n->value', 'one(p)', 'one(q)']),
      );
    },
  );

  test('without a column, gives the only candidate or else the line', async () => {
    const source = fileOf('void f(void) {\n  char *p = malloc(4);\n  g(); h();\n}\n');
    expect(textAt(source, await source.expressionAt(2, undefined, 'call'))).toBe('malloc(4)');
    expect(textAt(source, await source.expressionAt(3, undefined, 'call'))).toBe('g(); h();');
    expect(await source.expressionAt(9, 1, 'call')).toEqual({ file: 'a.c', line: 9 });
  });

  test('answers far down a long file', async () => {
    const source = fileOf(
      Array.from({ length: 3000 }, (_, n) => `int f${n}(int *p) {\n  return p[${n}];\n}\n\n`).join(''),
    );
    expect(textAt(source, await source.expressionAt(4 * 2900 + 2, 11, 'access'))).toBe('p[2900]');
    expect((await source.functions()).map(({ fromLine }) => fromLine)).toEqual(
      Array.from({ length: 3000 }, (_, n) => 4 * n + 1),
    );
  });
});

test('loopAround gives the header of the innermost loop that holds every line', async () => {
  const source = fileOf(`void f(int n) {
  for (int i = 0; i < n; i++) {
    while (n > 1)
      n--;
    do {
      n++;
    } while (n < 0);
  }
}`);
  const header = async (lines) => textAt(source, await source.loopAround(lines));
  expect(await header([3, 4])).toBe('while (n > 1)');
  expect(await header([4, 6])).toBe('for (int i = 0; i < n; i++)');
  expect(await header([6, 7])).toBe('while (n < 0)');
  expect(await source.loopAround([1, 4])).toBeUndefined();
});

test('functions finds definitions however they are declared', async () => {
  const functions = await fileOf(`int prototype(int a);
static char *
split(const char *s, int (*keep)(int c), char out[4]) { list_for_each(x, y) { } return 0; }
#ifdef X
void (*handler(int sig))(int other) { return 0; }
#endif
uLong ZEXPORT sum(uLong sum, const Bytef FAR *buf) {
  return sum;
}
int old(a, b) int a; char *b; { return a; }
`).functions();
  expect(functions.map((f) => [f.name, f.fromLine, f.toLine, f.isStatic, f.parameters.join()])).toEqual([
    ['split', 2, 3, true, 's,keep,out'],
    ['handler', 5, 5, false, 'sig'],
    ['sum', 7, 9, false, 'sum,buf'],
    ['old', 10, 10, false, 'a,b'],
  ]);
});

describe('annotations', () => {
  test.each(Object.keys(SAVINGS))('reads all six from a file saved as %s', async (saving) => {
    const text = `static char heap[64]; const char *no = "// ordeal: nonsense";
/** Café.
 * ordeal: require len >= 4 && strlen(name) < MAX
 * ordeal: keeps name */
// ordeal: takes buf, name // freed below
void f(char *buf, int len, char *name) {
  g(); // ordeal: ignore leak é on purpose
  /* ordeal: ignore overrun,uninit checked */

  // More words.
  h();
}
// ordeal: allocates count * size from arena zeroed
void *get(void *arena, int count, int size) { }
// ordeal: releases p sizeof(slot)
// ordeal: resets heap
void put(void *p) { }
`;
    const source = new SourceFile('a.c', SAVINGS[saving](text));
    const { contracts, ignores, notices } = await source.annotations();
    expect(notices).toEqual([]);
    expect(contracts.map((stated) => [stated.function.name, stated.location.line, stated.contract])).toEqual([
      ['f', 3, { kind: 'require', condition: 'len >= 4 && strlen(name) < MAX' }],
      ['f', 4, { kind: 'keeps', parameters: ['name'] }],
      ['f', 5, { kind: 'takes', parameters: ['buf', 'name'] }],
      ['get', 13, { kind: 'allocates', size: 'count * size', pool: 'arena', zeroed: true }],
      ['put', 15, { kind: 'releases', block: 'p', size: 'sizeof(slot)' }],
      ['put', 16, { kind: 'resets', pool: 'heap' }],
    ]);
    expect(ignores.map(({ kind, line }) => `${kind} ${line}`)).toEqual(['leak 7', 'overrun 11', 'uninit 11']);
    expect([await source.isIgnored('leak', 7), await source.isIgnored('leak', 11)]).toEqual([true, false]);
  });

  test.each([
    ['requires len > 0', /found "requires"/],
    ['require', /require len >= 4/],
    ['require len >', /not a C expression/],
    ['require len = 4', /not a C expression/],
    ['require len) + (len', /not a C expression/],
    ['require size > 0', /f has no parameter "size". Its parameters are buf, len/],
    ['takes buffer', /no parameter "buffer"/],
    ['allocates from buf', /allocates size/],
    ['ignore leek typo', /The kinds are leak/],
    ['takes buf\nint variable;', /just above the definition/],
  ])('reports "%s" on its line', async (comment, message) => {
    const annotations = await fileOf(`\n// ordeal: ${comment}\nvoid f(char *buf, int len) {}\n`).annotations();
    expect(annotations).toMatchObject({
      contracts: [],
      ignores: [],
      notices: [{ code: 'bad-comment', message: expect.stringMatching(message), location: { line: 2, column: 4 } }],
    });
  });

  test('parseContract reads one contract on its own', () => {
    expect(parseContract('allocates n')).toEqual({ kind: 'allocates', size: 'n', zeroed: false });
    expect(parseContract('releases').kind).toBe('malformed');
  });
});

test('a text is parsed once for questions in a row, and again when many others have come between', async () => {
  const treeOf = (number) => withSyntaxTree(`int name${number};`, (tree) => ({ tree, text: tree.rootNode.text }));
  const first = await treeOf(0);
  for (let number = 1; number < 4; number++) await treeOf(number);
  expect((await treeOf(0)).tree === first.tree).toBe(true);
  for (let number = 1; number < 100; number++) expect((await treeOf(number)).text).toBe(`int name${number};`);
  const again = await treeOf(0);
  expect([again.tree === first.tree, again.text]).toEqual([false, 'int name0;']);
});

test('a long file is cut between functions that no blank line parts, and never before an else', async () => {
  const define = (_, index) => `int f${index}(int a) {\nif (a) {\na++;\n}\nelse if(!a) {\na--;\n}\nreturn a;\n}\n`;
  const source = new SourceFile('dense.c', Buffer.from(Array.from({ length: 1500 }, define).join('')));
  expect(await source.collect(({ root }) => [root.hasError])).toEqual([false, false, false, false]);
  expect(await source.functions()).toHaveLength(1500);
});
