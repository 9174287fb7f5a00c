import { expect, test } from 'vitest';
import { labelsOf, library } from './harness';

/** `ORDEAL_SEEDS=100 npx vitest run seeds` is the full measure. */
const SEEDS = Number(process.env.ORDEAL_SEEDS ?? 3);

const BUGS = `
void write_past(unsigned char *buf, size_t len) { if (len % 16 == 1 && len > 16) buf[len] = 0; }
void write_before(char *buf, size_t len) { buf[len - 1] = 0; }
int read_past(const uint8_t *data, size_t size) { int s = 0; for (size_t i = 0; i < size; i += 2) s += data[i + 1]; return s; }
int read_before(const char *text) { size_t n = strlen(text); while (text[n - 1] == ' ') n--; return n; }
int skips_terminator(const char *text) { int n = 0; for (; *text; text++) if (*text == '%') n++, text++; return n; }
void frees(char *buf, size_t len) { if (len == 2) free(buf); }
char *reallocates(char *buf, size_t len) { return realloc(buf, len + 1); }
void writes_const(const char *text) { char *at = strchr(text, '='); if (at) *at = 0, *at = '='; }
int leaks(const char *text) { char *copy = strdup(text); if (!copy || *copy == '#') return 0; free(copy); return 1; }
char *leaks_on_failure(const char *text) { char *a = strdup(text), *b = a ? strdup(a) : 0; if (b) free(a); return b; }
int unchecked(const char *text) { char *copy = malloc(1); *copy = *text; free(copy); return 0; }
int crashes(const char *text) { return *strchr(text, ':'); }
int divides(const uint8_t *data, size_t size) { int s = 0; for (size_t i = 0; i < size; i++) s += data[i]; return s / (int)size; }
static const char *unused; void stashes(const char *buf, size_t len) { if (len > 16) unused = buf + 3; }
static char *pending; void submits(char *buf, size_t len) { if (len) pending = buf; }
void flush(void) { if (pending) *pending = 0; }
size_t spins(const char *text) { size_t n = 0; while (*text) if (*text == ',') n++; else text++; return n; }
int is_right(const char *buf, size_t len) { return len > 1 && buf[0] == buf[len - 1]; }`;

test(
  'every class of bug is caught, and nothing else, whatever the seed',
  async () => {
    const { run } = library(BUGS);
    for (let seed = 1; seed <= SEEDS; seed++) {
      expect(labelsOf(await run({ seed: seed * 7919, timeoutSeconds: 0.2 })), `seed ${seed * 7919}`).toEqual([
        'const-write writes_const',
        'crash divides',
        'hang spins',
        'invalid-free frees',
        'invalid-free reallocates',
        'leak leaks',
        'leak leaks_on_failure',
        'null-deref crashes',
        'null-deref unchecked',
        'overrun read_past',
        'overrun skips_terminator',
        'overrun write_past',
        'stash stashes',
        'stash submits',
        'underrun read_before',
        'underrun write_before',
      ]);
    }
  },
  SEEDS * 60_000,
);
