import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { findingIn, labelsOf, library } from './harness';

const stepsOf = ({ related }) => related.map(({ role, location }) => `${role} ${location.line}`);

describe.each(['gcc', 'clang'])('with %s', (compiler) => {
  beforeEach(() => void vi.stubEnv('CC', compiler));
  afterEach(() => void vi.unstubAllEnvs());

  test('a stash is on the line that kept the pointer, wherever it is kept and however it is used', async () => {
    const { run, lineOf } = library(
      `static const char *cursor;
      void walk(const char *text) {
        cursor = text;
        while (*cursor) cursor++;
      }
      static _Thread_local const char *mine;
      void own(const char *text) { mine = text; }
      static struct node { struct node *next; const char *key; } *head;
      void insert(const char *key) {
        struct node *node = malloc(sizeof *node);
        if (!node) return;
        node->key = key;
        node->next = head;
        head = node;
      }
      int has(const char *wanted) { return head && !strcmp(head->key, wanted); }
      static char *adopted;
      void adopt(char *buf, size_t len) {
        if (len < 100) adopted = buf;
        else adopted = buf + 1;
      }
      void drop(void) { free(adopted); }`,
    );
    const { findings } = await run();
    expect(findings.map(({ kind, severity, location }) => [kind, severity, location.line])).toEqual([
      ['stash', 'warning', lineOf('cursor = text')],
      ['stash', 'warning', lineOf('mine = text')],
      ['stash', 'error', lineOf('node->key = key')],
      ['stash', 'error', lineOf('adopted = buf;')],
      ['stash', 'error', lineOf('adopted = buf + 1')],
    ]);
    const inserted = findingIn({ findings }, 'insert');
    expect(inserted.message).toMatch(/key stays in a block that head leads to .* has then \w+ it/);
    expect(stepsOf(inserted)).toEqual([
      `allocated ${lineOf('malloc')}`,
      `kept ${lineOf('node->key = key')}`,
      `used ${lineOf('strcmp')}`,
    ]);
    expect(inserted.suggestion).toEqual({ comment: '// ordeal: keeps key', file: 'lib.c', line: lineOf('insert') });
    expect(findingIn({ findings }, 'own').message).toContain('stays in mine');
  });

  test('a use after free in a program says where a global kept the pointer', async () => {
    const { run, lineOf } = library(
      `static struct { long hits; char *name; } last;
      static void remember(char *name) {
        last.name = name;
        last.hits++;
      }
      int main(void) {
        char *a = strdup("a"), *b = strdup("b");
        if (!a || !b) abort();
        last.name = a;
        remember(b);
        last.name++;
        free(a);
        free(b);
        return *last.name;
      }`,
    );
    const finding = (await run()).findings.find(({ kind }) => kind === 'use-after-free');
    expect(stepsOf(finding)).toEqual([
      `allocated ${lineOf('strdup')}`,
      `kept ${lineOf('last.name = name')}`,
      `freed ${lineOf('free(b)')}`,
      `used ${lineOf('return *last')}`,
    ]);
    expect(finding.related[1].message).toContain('in last');
  });
});

test('the message has the smallest input, and the comment that it suggests makes the function clean', async () => {
  const source = `int tag(const uint8_t *buf, size_t len) { (void)len; return buf[0] | buf[3]; }
int pairs(const char *buf, size_t len) { int s = 0; for (size_t i = 0; i < len; i += 2) s += buf[i + 1]; return s; }
void consume(char *text) { if (*text == '!') free(text); }
const char *name; void set_name(const char *text) { name = text; }`;
  const { run, write } = library(source);
  const { findings } = await run();
  expect(findings.map(({ message }) => /the call was (.*?\))\./.exec(message)[1]).sort()).toEqual([
    'consume(text = "!")',
    'pairs(buf = "a" (no terminator), len = 1)',
    'set_name(text = "")',
    'tag(buf = <0 bytes>, len = 0)',
  ]);
  const comments = findings.map(({ suggestion }) => suggestion).sort((a, b) => a.line - b.line);
  expect(comments.map(({ comment }) => comment.replace('// ordeal: ', ''))).toEqual([
    'require len >= 4',
    'require len % 2 == 0',
    'takes text',
    'keeps text',
  ]);
  const lines = source
    .split('\n')
    .map((line, index) => `${comments[index].comment}\n${line.replace(/^const.*?; /, '')}`);
  write('lib.c', `#include "all.h"\nconst char *name;\n${lines.join('\n')}\n`);
  const { verdict, notices, functions } = await run();
  expect([verdict, notices, functions.length]).toEqual(['clean', [], 4]);
});

test('accesses that the compiler does not check, and ones far from the buffer, are on their lines', async () => {
  const { run } = library(
    `
void swapped(char *buf, size_t len) { swab("abcdefghijklmnopqrstuvwxyz", buf, len < 20 ? len + 2 : 0); }
int measured(const char *buf, size_t len) { return (const char *)rawmemchr(buf, '$') < buf + len; }
int wrapped(const char *buf, unsigned len) { return buf[len - 1]; }
size_t wide(const wchar_t *ws) { size_t n = 0; while (ws[n]) n += ws[n] == L'\\\\' ? 2 : 1; return n; }`,
    {
      'ordeal.json': '{ "cflags": ["-D_GNU_SOURCE"] }',
    },
  );
  const { findings } = await run();
  expect(findings.map(({ kind, location }) => `${kind} ${location.line}`)).toEqual(
    [3, 4, 5, 6].map((line) => `overrun ${line}`),
  );
});

test('a result that depends on never-written bytes is a finding, and handing them on is none', async () => {
  const { run } = library(`
int counts(const char *text) { int *n = malloc(sizeof *n); if (!n) return 0; *n += *text; int r = *n; free(n); return r; }
char *grows(const char *text) { char *a = malloc(9), *b = malloc(9); if (a && b) for (int i = 0; i < 9; i++) b[i] = a[i]; free(a); return b; }`);
  expect(labelsOf(await run())).toEqual(['uninit counts']);
});

test('functions that read files, start threads, or exit are tortured too', async () => {
  const { run } = library(`
int first_line(int fd) { char line[8]; line[read(fd, line, sizeof line)] = 0; return line[0]; }
char *slurp(FILE *in) { char *text = calloc(9, 1); return text && fread(text, 1, 8, in) == 8 ? text : NULL; }
static void *work(void *text) { return strdup(text); }
int in_thread(const char *text) { pthread_t t; return pthread_create(&t, 0, work, (void *)text) || pthread_join(t, 0); }
void or_exit(const char *text, char **out) { if (!(*out = strdup(text)) || !*text) exit(1); }`);
  const report = await run({ budgetSeconds: 0 });
  expect(labelsOf(report)).toEqual(['leak in_thread', 'leak slurp', 'overrun first_line', 'underrun first_line']);
  expect(report.findings.find(({ kind }) => kind === 'underrun').triggers).toMatchObject([{ call: 'read' }]);
});

test('a file left open after a failure is a finding, and one that is handed back is none', async () => {
  const { run } = library(`
int loads(void) { FILE *f = fopen("/dev/null", "r"); char *p = f ? malloc(1) : NULL; if (!p) return -1; free(p); return fclose(f); }
FILE *opens(void) { FILE *f = fopen("/dev/null", "r"); free(malloc(1)); return f ? f : fopen("/dev/zero", "r"); }`);
  expect(labelsOf(await run())).toEqual(['fd-leak loads']);
});
