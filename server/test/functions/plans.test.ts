import { execaSync } from 'execa';
import * as fc from 'fast-check';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { describeCall } from '../../src/functions/inputs/describe';
import { generateInputs } from '../../src/functions/inputs/generate';
import { contentLength, numberFor, plainInput } from '../../src/functions/inputs/input';
import { suggestPrecondition } from '../../src/functions/inputs/precondition';
import { shrink } from '../../src/functions/inputs/shrink';
import { CannotCall } from '../../src/functions/planning/plan';
import { planCalls } from '../../src/functions/planning/planner';
import { readSubjects } from '../../src/functions/reading/subjects';
import { SourceFile } from '../../src/source/sources';

/** Each function, and what is passed to it: buffers as [their length], with +0 for a terminator after it. */
const PLANNED = {
  'int sum(const int *v, size_t count) { int s = 0; while (count--) s += *v++; return s; }': '[count] length',
  'void both(size_t n, char *a, size_t m, char *b) { memset(a, 0, n); memset(b, 0, m); }': 'length [n] length [m]',
  'void named(char *dst, const char *src, size_t srclen, size_t dstlen) { }': '[dstlen] [srclen] length length',
  'typedef const unsigned char *bytes; int alias(bytes b, unsigned short len) { return b[len - 1]; }': '[len] length',
  'void vla(int n, int a[n]) { a[0] = 0; }': 'length [n]',
  'int fixed(const unsigned char key[32]) { return key[31]; }': '[32]',
  'int range(const char *p, const char *end) { while (p < end) p++; return 0; }': '[end - p] end',
  'int by_pointer(char *out, size_t *out_len) { memset(out, 0, *out_len); return 0; }': '[*out_len] length',
  'void result(char *out, size_t *out_len) { strcpy(out, "abc"); *out_len = 3; }': '[]roomy [1]',
  'size_t measure(const char *s) { size_t n = 0; while (s[n]) n++; return n; }': '[strlen(s)]+0',
  'size_t wide(const wchar_t *ws) { size_t n = 0; while (ws[n]) n++; return n; }': '[wcslen(ws)]+0',
  'int top(const int *v, int count) { return v[count]; }': '[count] length',
  'void trim(char *s) { char *e = s + strlen(s); while (e > s && e[-1] == 32) *--e = 0; }': '[strlen(s)]+0',
  'int ncmp(const char *a, const char *b, size_t n) { size_t l = strlen(a); return memcmp(a, b, n < l ? n : l + 1); }':
    '[n]+0 [n]+0 length',
  'int runes(const int *str, int len) { while (*str && len-- > 0) str++; return len; }': '[len]+0 length',
  'int limited(const char *a, const char *b, size_t n) { return strncmp(a, b, n); }': '[n]+0 [n]+0 length',
  'int raw(const char *buf, size_t len) { return strlen(buf) < len; }': '[len] length',
  'void lcpy(char *dst, const char *src, size_t size) { for (; *src && size-- > 1;) *dst++ = *src++; }':
    '[size] [strlen(src)]+0 length',
  'void hex(char *out, const unsigned char *in, size_t n) { for (size_t i = 0; i < n; i++) *out++ = in[i]; }':
    '[n]+0roomy [n] length',
  'void digits(int n, char *buf) { while (n) { *buf++ = n % 10; n /= 10; } }': 'integer []roomy',
  'char *part(const char *s, unsigned start, size_t len) { return strndup(s + start, len); }':
    '[len+start]+0 length length',
  'int at(const int *a, size_t n, size_t index) { return a[index]; }': '[n] length position',
  'char *make(size_t size) { char *p = malloc(size); if (p) p[size] = 0; return p; }': 'length',
  'struct view { const char *p; }; void init(struct view *v, const char *s) { v->p = s; }': '[1] [strlen(s)]+0',
  'int lines(FILE *in, int fd) { return fgetc(in) + fd; }': 'stream descriptor',
  '// ordeal: require k < n\nint kth(const int *a, int n, int k) { int s = a[k]; while (n--) s += a[n]; return s; }':
    '[n] length integer',
};

const SKIPPED = {
  'int push(int *a, int num_a, int v) { a[num_a++] = v; return num_a; }': /num_a is used as an index/,
  'int below(const int *x, int n) { int s = 0; for (int i = 0; i < n; i++) s += x[i] < x[n]; return s; }':
    /how much memory x points to/,
  'int nth(const int *a, int n) { return a[n]; }': /how much memory a points to/,
  'int sort(int *a, int lo, int hi) { return a[lo] + a[hi]; }': /how much memory a points to/,
  'int pixel(const unsigned char *p, int w, int h) { return p[w * h - 1]; }': /how much memory p points to/,
  'void mix(const char *key, char *data, size_t len, int step) { data[len - step] = *key; }':
    /step is used as an index/,
  'int table[4]; int look(int code) { return table[code]; }': /code is used as an index/,
  'int tally(const int *v, size_t n) { return table[v[n - 1]]; }': /used as indexes/,
  'int first(char **argv) { return argv[0][0]; }': /pointers that only a caller/,
  'struct ring { int head; }; int head(struct ring *r) { return r->head; }': /struct that only a caller/,
  'int each(int (*f)(int)) { return f(1); }': /function pointer/,
  'int opaque(void *context) { return context != 0; }': /nothing says what context points to/,
  'int wipe(const char *what) { return remove(what); }': /names a file/,
  'int say(const char *text) { return printf(text); }': /format string/,
  'int many(int n, ...) { return n; }': /variable number/,
};

const nameOf = (code) => /(\w+)\([^{]*\) \{/.exec(code)[1];

function summarize({ roles, dimensions }) {
  const buffer = (role) =>
    `[${[...role.dimensions.map((index) => dimensions[index].label), ...(role.fixed ? [role.fixed] : [])].join('+')}]` +
    `${role.terminator === 'after' ? '+0' : ''}${role.capacity === 'roomy' ? 'roomy' : ''}`;
  return roles.map((role) => (role.kind === 'buffer' ? buffer(role) : role.kind)).join(' ');
}

async function subjectsOf(compiler, definitions) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'ordeal-plans-'));
  try {
    const text = ['#include <stdio.h>', '#include <stdlib.h>', '#include <string.h>', ...definitions].join('\n');
    fs.writeFileSync(path.join(folder, 'a.c'), text);
    execaSync(compiler, ['-g', '-w', '-c', 'a.c'], { cwd: folder });
    const { subjects } = await readSubjects(new SourceFile('a.c', Buffer.from(text)), path.join(folder, 'a.o'));
    return new Map(subjects.map((subject) => [subject.function.name, subject]));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

describe.each(['gcc', 'clang'])('planning with %s', (compiler) => {
  let subjects;
  beforeAll(async () => (subjects = await subjectsOf(compiler, Object.keys({ ...PLANNED, ...SKIPPED }))));

  test.each(Object.entries(PLANNED))('%s', (code, expected) => {
    expect(summarize(planCalls(subjects.get(nameOf(code))))).toBe(expected);
  });

  test.each(Object.entries(SKIPPED))('skips %s', (code, reason) => {
    const plan = () => planCalls(subjects.get(nameOf(code)));
    expect(plan).toThrow(CannotCall);
    expect(plan).toThrow(reason);
  });
});

describe('inputs', () => {
  let plans;
  beforeAll(async () => {
    const escapes = `int escapes(const char *text) { while (*text) if (*text++ == '\\\\') return !strcmp(text, "end\\x21"); return 0; }`;
    const subjects = await subjectsOf('gcc', [...Object.keys(PLANNED), escapes]);
    plans = Object.fromEntries([...subjects].map(([name, subject]) => [name, planCalls(subject)]));
  });

  test('always include the seven sizes in each layout, and texts around each literal', () => {
    const { essential } = generateInputs(plans.escapes, 1);
    for (const size of [0, 1, 2, 16, 17, 4095, 4096]) {
      const layouts = essential.filter(({ sizes }) => sizes[0] === size).map(({ layout }) => layout);
      expect(new Set(layouts)).toEqual(new Set(['guarded', 'end', 'start']));
    }
    const texts = essential.map(({ contents }) => contents[0].toString());
    expect(texts).toEqual(expect.arrayContaining(['a\\b', 'ab\\', 'end!']));
  });

  test('repeat for one seed, and differ for another', () => {
    expect(generateInputs(plans.sum, 7)).toEqual(generateInputs(plans.sum, 7));
    expect(generateInputs(plans.sum, 7).further).not.toEqual(generateInputs(plans.sum, 8).further);
  });

  test('are honest whatever the seed: lengths are true, strings hold no zero, indexes are in range', async () => {
    const holdsZero = (bytes, size) => (size === 1 ? bytes : new Int32Array(Uint8Array.from(bytes).buffer)).includes(0);
    const isHonest = ({ roles }, input) =>
      roles.every(
        (role, index) =>
          input.contents[index].length === contentLength(role, input.sizes) &&
          !(role.terminator === 'after' && holdsZero(input.contents[index], role.element.size)) &&
          !(role.kind === 'position' && !(numberFor(role, index, input) < input.sizes[role.dimension])),
      );
    await fc.assert(
      fc.property(fc.nat(), fc.constantFrom(...Object.values(plans)), (seed, plan) =>
        Object.values(generateInputs(plan, seed))
          .flat()
          .every((input) => isHonest(plan, input)),
      ),
    );
  });

  test('shrink to what matters', async () => {
    const input = {
      ...plainInput(plans.escapes, 300),
      contents: [Buffer.from(`${'x'.repeat(99)}\\yz"${'x'.repeat(197)}`)],
    };
    const shrunk = await shrink(plans.escapes, input, async ({ contents }) => /\\.+"/.test(contents[0].toString()));
    expect(describeCall(plans.escapes, shrunk)).toBe('escapes(text = "\\\\a\\"")');
  });

  test.each([
    ['count >= 4', (size) => size < 4],
    ['count <= 16', (size) => size > 16],
    ['count % 4 == 0', (size) => size % 4 !== 0],
    [undefined, (size) => size % 16 === 1 && size > 16],
  ])('suggest the precondition %s', (condition, fails) => {
    const inputs = generateInputs(plans.sum, 1).essential;
    const [failing, passing] = [true, false].map((wanted) => inputs.filter(({ sizes }) => fails(sizes[0]) === wanted));
    expect(suggestPrecondition(plans.sum, failing, passing)).toBe(condition);
  });
});
