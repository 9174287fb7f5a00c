import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { withSyntaxTree } from '../../src/source/parser';
import { labels, program } from '../engine/harness';

vi.mock('../../src/source/parser', { spy: true });

const ARENA = `
static char memory[256];
static size_t used;
// TAKE
static void *arena_take(size_t size) { return size > 256 - used ? NULL : memory + (used += size) - size; }
// ordeal: resets
static void arena_reset(void) { used = 0; }
`;
const arena = (contract = 'allocates size') => ARENA.replace('TAKE', `ordeal: ${contract}`);
const LATE_USE = `int main(void) {
  char *text = arena_take(8);
  if (!text) return 1;
  *text = 1;
  arena_reset();
  return *text;
}`;
const rewriteMain = ({ workspace }, change: (text: string) => string | Buffer) =>
  fs.writeFileSync(path.join(workspace, 'main.c'), change(fs.readFileSync(path.join(workspace, 'main.c'), 'utf8')));

test('an unannotated arena is noticed, and the comment that is offered brings it into sight', async () => {
  const box = program(ARENA + LATE_USE);
  const before = await box.run();
  expect([before.verdict, before.points.total]).toEqual(['clean', 0]);
  const { location, suggestion } = before.notices.find(({ code }) => code === 'blind-spot');
  expect([location.line, suggestion]).toEqual([5, { comment: '// ordeal: allocates size', file: 'main.c', line: 5 }]);
  rewriteMain(box, (text) => text.replace('// TAKE', suggestion.comment));
  const after = await box.run();
  expect([labels(after), after.notices]).toEqual([['use-after-free 13'], []]);
  expect(after.findings[0].related.map(({ role, location }) => `${role} ${location.line}`)).toEqual([
    'allocated 9',
    'freed 12',
    'used 13',
  ]);
});

test('a sub-allocator that is not compiled in is not mentioned', async () => {
  const report = await program(`\n#if 0\n${ARENA.replace('ordeal: resets', '')}\n#endif\nint main(void) {}`).run();
  expect([report.verdict, report.notices]).toEqual(['clean', []]);
});

test('an edit elsewhere in a file with no annotated pool does not load the parser', async () => {
  const box = program(`${ARENA.replace('ordeal: resets', '')}int main(void) { return !arena_take(1); }`);
  await box.run();
  expect(withSyntaxTree).toHaveBeenCalled();
  vi.mocked(withSyntaxTree).mockClear();
  rewriteMain(box, (text) => text.replace('arena_take(1)', 'arena_take(2)'));
  expect((await box.run()).notices.map(({ code }) => code)).toEqual(['blind-spot']);
  expect(withSyntaxTree).not.toHaveBeenCalled();
});

test('a hooked file that is saved unchanged is not compiled again', async () => {
  const box = program(arena() + LATE_USE);
  const objects = () => {
    const slots = `${box.root}/cache/ordeal/slots`;
    const out = `${slots}/${fs.readdirSync(slots).find((name) => name.endsWith('-0'))}/out`;
    return fs
      .readdirSync(out)
      .filter((name) => name.endsWith('.o'))
      .map((name) => fs.statSync(`${out}/${name}`).mtimeMs);
  };
  await box.run();
  const before = objects();
  rewriteMain(box, (text) => text);
  expect(labels(await box.run())).toEqual(['use-after-free 13']);
  expect([objects(), before.length]).toEqual([before, 1]);
});

test.each([
  ['as it is', (text) => text],
  ['with CRLF and a byte-order mark', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['in Latin-1', (text) => Buffer.from(text.replace('static char', '/* é{à */ static char'), 'latin1')],
])("a fault within a pool's function has its own line and column, %s", async (_, change) => {
  const box = program(`
static char memory[8];
// ordeal: allocates size
static char *take(size_t size) { memory[0] = 1; memory[size] = 0; return memory; }
int main(void) { return !take(8); }`);
  rewriteMain(box, change);
  const [{ location, stack }] = (await box.run()).findings;
  expect(location).toMatchObject({ line: 4, column: 49, endColumn: 61 });
  expect(stack.map((frame) => `${frame.function} ${frame.line}`)).toEqual(['take 4', 'main 5']);
});

test("exhaustion is in the alloc family, bears the function's name, and can be skipped or ruled out", async () => {
  const careless = 'int main(void) { return *(char *)arena_take(8) = 0; }';
  const box = program(arena() + careless);
  expect((await box.run()).findings[0].triggers).toMatchObject([{ call: 'arena_take', stack: [{ line: 8 }] }]);
  const others = [
    await box.run({ families: ['io'] }),
    await program(arena() + careless, { skip: { functions: ['arena_take'] } }).run(),
    await program(arena('allocates size unfailing') + careless).run(),
  ];
  expect(others.map(({ verdict, points }) => `${verdict} ${points.total}`)).toEqual(Array(3).fill('clean 0'));
});

test('a child process keeps the pools of its parent', async () => {
  const report = await program(`${arena()}int main(void) {
  char *text = arena_take(8);
  if (!text) return 1;
  *text = 0;
  if (fork() != 0) return wait(NULL) < 0 || *text;
  arena_reset();
  return *text;
}`).run();
  expect(labels(report)).toEqual(['use-after-free 14']);
});

test('functions that are tortured one by one have their pools checked', async () => {
  const box = program(
    `${arena()}int keep(int n) { char *p = arena_take(4); if (!p) return n; *p = 1; arena_reset(); return *p; }`,
  );
  expect(labels(await box.run({ functions: ['keep'] }))).toEqual(['use-after-free 8']);
});

test('redzones can be set in ordeal.json, and a pool that can have none says so', async () => {
  const overrun = 'int main(void) { char *p = arena_take(8); return p && p[8]; }';
  expect(labels(await program(arena() + overrun, { poolRedzones: true }).run())).toEqual(['overrun 8']);
  const { verdict, notices } = await program(arena('allocates 8') + overrun).run({ poolRedzones: true });
  expect([verdict, notices[0].message]).toEqual(['clean', expect.stringMatching(/arena_take have no redzones/)]);
});

test('a function that hands out blocks with no contract causes a notice, and no false finding', async () => {
  const report = await program(`${arena()}
static char *arena_copy(const char *text) { used += 8; return strcpy(memory + used - 8, text); }
int main(void) { arena_take(8); arena_reset(); return *arena_copy(""); }`).run();
  expect([report.verdict, report.notices[0].message]).toEqual(['clean', expect.stringMatching(/^arena_copy seems to/)]);
});

test.each([
  ['void *take(size_t size, ...) { return NULL; }', /fixed list of named parameters/],
  ['int take(size_t size) { return 0; }', /does not return a pointer/],
])('a comment that cannot be followed says why: %s', async (definition, message) => {
  const { verdict, notices } = await program(`\n// ordeal: allocates size\n${definition}\nint main(void) {}`).run();
  expect([verdict, notices]).toMatchObject([
    'clean',
    [{ code: 'bad-comment', message: expect.stringMatching(message) }],
  ]);
});

test('contracts in ordeal.json are checked, and a change to them is followed', async () => {
  const box = program(ARENA + LATE_USE);
  const runWith = (name: string, contract: string) => {
    fs.writeFileSync(`${box.workspace}/ordeal.json`, JSON.stringify({ pools: [{ function: name, contract }] }));
    return box.run();
  };
  expect((await runWith('arena_take', 'allocates bytes')).error.message).toMatch(/no parameter "bytes"/);
  expect((await runWith('arena_take', 'keeps size')).error.message).toMatch(/must start with allocates/);
  expect((await runWith('arena_tkae', 'allocates size')).notices[0].message).toMatch(/arena_tkae, whose definition/);
  expect(labels(await runWith('arena_take', 'allocates size'))).toEqual(['use-after-free 13']);
});

test("a program's own malloc that cannot be hooked makes the verdict incomplete", async () => {
  const report = await program(`
#define DEFINE(name) void *name(size_t size) { return memory + (used += size + 15 & ~15) - (size + 15 & ~15); }
static _Alignas(16) char memory[1 << 16];
static size_t used;
DEFINE(malloc)
void free(void *block) {}
int main(void) { return !malloc(1); }`).run();
  expect([report.verdict, report.notices[0].message]).toEqual(['incomplete', expect.stringMatching(/neither checked/)]);
});
