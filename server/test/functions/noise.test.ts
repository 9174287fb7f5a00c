import { expect, test } from 'vitest';
import { labelsOf, library, reasonsOf } from './harness';

test('a fault that only a made-up input causes is no finding, and the report says what was left out', async () => {
  const { run } = library(`
unsigned shade(const uint8_t *rgb, size_t count) { unsigned s = 0; for (size_t i = 0; i < count; i++) s += rgb[3 * i + 2]; return s; }
int flags(const char *s) { return s[-1] & (*s ? 7 : 3); }
void box_free(char *s) { if (*s || s[-1]) free(s - 8); }
int append(char *buf, int len, char c) { buf[len] = c; return len + 1; }
void stream(uint8_t *state, uint8_t *out, size_t len) { for (size_t i = 0, j = 0; i < len; i++, j = i % 256) out[i] = state[j] ^ state[255 - j]; }
unsigned last_round(const unsigned key[], int keysize) { return keysize == 256 ? key[59] : key[43]; }
void header(uint8_t buf[], int payload_len) { memset(buf, payload_len > 0, 16); }
void backwards(unsigned n, char *last) { do *last-- = '0' + n % 10; while (n /= 10); }
void shout(char *s) { strcat(s, "!"); }
static int *slots; void count(const char *text) { if (*text) slots[*text & 3]++; }
static int stack[8], depth; int pop(void) { return stack[--depth]; }
int log2_of(unsigned n) { int bits = 0; while (n != 1) n >>= 1, bits++; return bits; }
static volatile int stop; void serve(void) { while (!stop) continue; }
void idle(void) { pause(); }
int first(const int *v, size_t count) { assert(count > 0); return v[0]; }
int missing(void); int partly(const char *text) { return *text == 'a' ? missing() : 0; }
void bits_of(int value, short out[2]) { int m = value < 0 ? -value : value; for (*out = 0; m >>= 1;) ++*out; }`);
  const report = await run({ timeoutSeconds: 0.2 });
  expect([report.verdict, report.findings]).toEqual(['clean', []]);
  expect(reasonsOf(report)).toEqual({
    shade: expect.stringContaining('rgb must hold more elements than count says'),
    flags: expect.stringContaining('just past a header'),
    box_free: expect.stringContaining('just past a header'),
    append: expect.stringContaining('len says how much of buf is in use'),
    stream: expect.stringContaining('state must have a certain size whatever len says'),
    last_round: expect.stringContaining('key must have a certain size'),
    header: expect.stringContaining('buf must have a certain size'),
    shout: expect.stringContaining('how much room s must have'),
    pop: expect.stringContaining('needs depth'),
    log2_of: expect.stringContaining('log2_of(n = 0) does not return'),
    serve: expect.stringContaining('until stop is set'),
    idle: expect.stringContaining('waits'),
  });
  expect(report.notices.map(({ message }) => message)).toEqual([
    expect.stringMatching(/inputs of backwards could not be judged: nothing says how much room there must be before/),
    expect.stringMatching(/inputs of count could not be judged: it needs slots/),
    expect.stringMatching(/inputs of partly could not be judged: it calls missing/),
    expect.stringMatching(/^bits_of\(value = -2147483648.* large numbers were left out/),
  ]);
});

test('a function that is only slow on large inputs has not hung, and is not called clean', async () => {
  const { run } = library(`long triples(const char *buf, size_t len) {
    long n = 0;
    for (size_t a = 0; a < len; a++) for (size_t b = 0; b < len; b++) for (size_t c = 0; c < len; c++) n += buf[a] + buf[b] == buf[c];
    return n;
  }`);
  const { verdict, findings, notices } = await run({ timeoutSeconds: 1, budgetSeconds: 0 });
  expect([verdict, findings]).toEqual(['incomplete', []]);
  expect(notices).toMatchObject([{ code: 'limit', message: expect.stringContaining('len = 4095') }]);
});

test('a static helper is held to its precondition through its callers, and directly only when asked for alone', async () => {
  const { run } = library(`static int pair(const uint8_t *buf, size_t len) { return buf[len - 2] + buf[len - 1]; }
int careful(const uint8_t *buf, size_t len) { return len >= 2 ? pair(buf, len) : 0; }
static int last(const uint8_t *buf, size_t len) { return buf[len - 1]; }
int careless(const uint8_t *buf, size_t len) { return last(buf, len); }`);
  const report = await run();
  expect(labelsOf(report)).toEqual(['underrun careless']);
  expect(report.notices).toContainEqual(
    expect.objectContaining({ suggestion: { comment: '// ordeal: require len >= 2', file: 'lib.c', line: 2 } }),
  );
  expect(labelsOf(await run({ functions: ['pair'] }))).toEqual(['underrun pair']);
});

test('loops that are macros, unset hooks and options that ask for a terminator give no finding', async () => {
  const { run } = library(`#define UP_TO(i, n) for (size_t i = 0; i < (n); i++)
void pack(uint16_t *out, const uint8_t *in, size_t size) { UP_TO(i, size) { out[i] = in[2 * i] | in[2 * i + 1] << 8; } }
void widen(uint32_t *out, const uint8_t *in, size_t size) { UP_TO(i, size) out[i] = in[i]; }
int (*digest)(const void *, size_t);
int verify(const void *data, size_t len) { return len < 4 ? -1 : digest(data, len - 4); }
enum mode { COUNTED, NULL_TERMINATED };
static int at(const uint8_t *byte) { return *byte; }
size_t span(const uint8_t *str, size_t len, enum mode mode) { size_t i = 0; while (mode ? at(str + i) : i < len) i++; return i; }`);
  const report = await run();
  expect(report.findings).toEqual([]);
  expect(reasonsOf(report).pack).toContain('in must hold more elements than size says');
  expect(report.functions.map((called) => called.function)).toEqual(['widen', 'verify', 'at', 'span']);
  expect(report.notices.map(({ message }) => message)).toEqual([
    expect.stringMatching(/inputs of verify could not be judged: it needs digest/),
  ]);
});

test('a slip inside a loop that is a macro is still found', async () => {
  const { run } = library(`#define UP_TO(i, n) for (size_t i = 0; i < (n); i++)
void deltas(uint32_t *out, const uint8_t *in, size_t size) { UP_TO(i, size) { out[i] = in[i + 1] - in[i]; } }`);
  expect(labelsOf(await run())).toEqual(['overrun deltas']);
});

test('a static helper may rely on its caller for numbers that suit its buffer, but not for a slip', async () => {
  const { run } =
    library(`static void digits(char *out, size_t len, unsigned value) { do out[--len] = '0' + value % 10; while (value /= 10); }
void print(char out[10], unsigned value) { digits(out, 10, value); }
static int find(const uint8_t *buf, size_t len, int key) { size_t i = 0; while (i < len && buf[i] != '=') i++; return i < len && buf[i + 1] == key; }
int unreachable(void (*done)(int)) { return done ? find((const uint8_t *)"", 0, 0) : 0; }`);
  const report = await run();
  expect(labelsOf(report)).toEqual(['overrun find']);
  expect(report.notices.map(({ message }) => message)).toContainEqual(
    expect.stringContaining('digits assumes that its numbers suit its buffers'),
  );
});

test('a macro before the return type does not hide a function', async () => {
  const { run } = library(`#define API __attribute__((used))
static API uint32_t last(const uint8_t *buf, size_t len) { return buf[len]; }`);
  expect(labelsOf(await run())).toEqual(['overrun last']);
});

test('where every function is skipped, the text gives each reason once', async () => {
  const { ordeal } = library('void each(void (*visit)(int)) { visit(1); }');
  const { stdout, stderr } = await ordeal(['run', 'lib.c']);
  expect(`${stdout}${stderr}`.match(/each was skipped/g)).toHaveLength(1);
});

test("a helper may free what its callers give it, unless that is their own caller's", async () => {
  const { workspace, run } = library(
    `char *extend(char *text) { char *longer = calloc(strlen(text) + 2, 1); if (longer) strcpy(longer, text); free(text); return longer; }
void drop(char *text) { if (*text) free(text); }`,
    {
      'user.c': `#include "all.h"
char *extend(char *text); void drop(char *text);
char *make(void) { char *text = strdup("a"); return text ? extend(text) : NULL; }
size_t measure(char *text) { size_t length = strlen(text); drop(text); return length; }`,
    },
  );
  const report = await run({ paths: [workspace] });
  expect(labelsOf(report)).toEqual(['invalid-free measure']);
  expect(report.notices.map(({ message }) => message)).toContain(
    'extend assumes "takes text". That is left to callers such as make.',
  );
});

test('an excuse for a made-up input does not cover a bug that only looks like its case', async () => {
  const { run } =
    library(`static void fill(uint8_t *buf, size_t len, int raw) { memset(buf, 1, len); if (!raw) buf[len] = 0; }
void each(void (*visit)(void)) { uint8_t buf[4]; fill(buf, 4, 0); visit(); }
enum mode { RAW, NULL_TERMINATE_OUTPUT };
unsigned sum(const uint8_t *buf, size_t len, enum mode mode) { unsigned s = mode; for (size_t i = 0; i <= len; i++) s += buf[i]; return s; }
int parse(char *text) { if (*text == '#') free(text); return 0; }
int check(void) { char text[] = "abc"; return parse(text); }
size_t (*measure)(const char *) = strlen;
size_t value(const char *text) { return measure(text) + *strchr(text, '='); }
#define API
int last API (const uint8_t *buf, size_t len) { return buf[len]; }`);
  expect(labelsOf(await run())).toEqual([
    'invalid-free parse',
    'null-deref value',
    'overrun fill',
    'overrun last',
    'overrun sum',
  ]);
});
