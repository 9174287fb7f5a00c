import { describe, expect, test } from 'vitest';
import { labels, program } from './harness';

const TWO_BUGS = `
    static void one(void) { char *block = malloc(1); *block = 0; free(block); }
    void two(void);
    int main(void) { one(); two(); }`;
const OTHER = { 'other.c': '#include <stdio.h>\nvoid two(void) { fclose(fopen("main.c", "r")); }\n' };
const files = (report) => report.findings.map(({ location }) => location.file);

describe('leaving calls out', () => {
  test.each([
    [{}, ['main.c', 'other.c']],
    [{ skip: { calls: ['malloc'] } }, ['other.c']],
    [{ skip: { functions: ['two'] } }, ['main.c']],
    [{ skip: { files: ['other.c'] } }, ['main.c']],
    [{ only: 'two' }, ['other.c']],
    [{ fail: ['io'] }, ['other.c']],
  ])('%j', async (settings, expected) => {
    expect(files(await program(TWO_BUGS, settings, OTHER).run())).toEqual(expected);
  });

  test('a persistent failure spares what is left out', async () => {
    const code = `
      static void trusted(void) { char *block = malloc(1); *block = 0; free(block); }
      int main(void) { free(malloc(1)); trusted(); }`;
    const report = await program(code, { skip: { functions: ['trusted'] } }).run();
    expect([report.verdict, report.points.tried]).toEqual(['clean', 1]);
  });

  test('a misspelt name is never a clean bill', async () => {
    expect((await program(TWO_BUGS, { only: 'tow' }, OTHER).run()).verdict).toBe('incomplete');
    const report = await program(TWO_BUGS, { skip: { calls: ['maloc'] } }, OTHER).run();
    expect(report.error?.message).toContain('maloc');
  });
});

describe('what was not tested is not clean', () => {
  test('a usage message', async () => {
    const { run } = program(`
      int main(int argc, char **argv) { return argc < 2 ? fprintf(stderr, "usage: %s FILE\\n", *argv), 2 : 0; }`);
    expect(await run()).toMatchObject({ verdict: 'incomplete', notices: [{ code: 'usage' }] });
    expect(await run({ args: ['file'] })).toMatchObject({ verdict: 'clean', notices: [] });
  });

  test('a complaint in any words, from a program that got no arguments', async () => {
    const { run } = program(`
      int main(int argc, char **argv) { puts("Error"); return 1; }`);
    expect(await run()).toMatchObject({ verdict: 'incomplete', notices: [{ code: 'usage' }] });
    expect(await run({ args: ['file'] })).toMatchObject({ verdict: 'clean', notices: [] });
  });

  test('a failure run that dies unseen', async () => {
    const report = await program(`
      int main(void) { char *block = malloc(1); if (!block) raise(SIGKILL); free(block); }`).run();
    expect(report).toMatchObject({ verdict: 'incomplete', points: { total: 1, tried: 0 } });
    expect(report.notices[0].message).toMatch(/malloc failing at main\.c:2 .*SIGKILL/);
  });

  test('a run that hits the limit on output', async () => {
    const report = await program(`
      int main(void) { char *block = malloc(1); if (!block) ftruncate(1, 1L << 31); free(block); }`).run();
    expect(report.verdict).toBe('incomplete');
    expect(report.notices.map(({ message }) => message).join()).toContain('1 GiB');
  });

  test('a program whose library is missing', async () => {
    const { inside, workspace, run } = program('\nint main(void) {}', {}, { 'lib.c': 'int unused;' });
    const shell = 'cc -shared lib.c -o libgone.so && cc main.c -Wl,--no-as-needed -L. -lgone -o app && rm libgone.so';
    await inside('sh', ['-c', shell], { reject: true });
    const report = await run({ paths: [`${workspace}/app`] });
    expect([report.verdict, report.error?.message]).toEqual(['error', expect.stringContaining('libgone.so')]);
  });

  test('a cancelled run, which keeps what it had found', async () => {
    const cancel = new AbortController();
    const report = await program(`
      int main(void) { malloc(1); while (!malloc(1)) {} }`).run(
      { timeoutSeconds: 10_000 },
      { signal: cancel.signal, onFinding: () => cancel.abort() },
    );
    expect([labels(report), report.incomplete]).toEqual([['leak 2'], true]);
  });

  test('a cancelled run, which counts the points that it had tried', async () => {
    const cancel = new AbortController();
    const report = await program(`
      int main(void) {
        for (int i = 0; i < 3; i++) free(malloc(1));
        int file = open("main.c", O_RDONLY);
        while (file < 0) {}
      }`).run(
      { timeoutSeconds: 10_000, jobs: 1 },
      { signal: cancel.signal, onProgress: ({ tried }) => tried === 3 && cancel.abort() },
    );
    expect([report.points, report.incomplete]).toEqual([{ total: 4, tried: 3 }, true]);
  });
});

test('an id survives edits elsewhere, and tells equal lines apart', async () => {
  const leaks = 'int main(void) {\n  malloc(1);\n  malloc(1);\n  return 0;\n}\n';
  const { run, write } = program(`\n${leaks}`);
  const before = (await run()).findings.map(({ id }) => id);
  write('main.c', `#include "all.h"\nvoid unused(void) {\n  malloc(1);\n}\n${leaks}`);
  expect((await run()).findings.map(({ id }) => id)).toEqual(before);
  expect(new Set(before).size).toBe(2);
});

test('a use after free tells its story in order', async () => {
  const report = await program(`
    int main(void) {
      char *block = calloc(8, 1);
      if (!block) return 1;
      if (!getcwd(NULL, 0)) free(block); // ordeal: ignore leak
      int first = block[0];
      return free(block), first; // ordeal: ignore double-free
    }`).run();
  expect(labels(report)).toEqual(['use-after-free 6']);
  expect(report.findings[0].related.map(({ role, location }) => `${role} ${location.line}`)).toEqual([
    'failed 5',
    'allocated 3',
    'freed 5',
    'used 6',
  ]);
  expect(report.findings[0].message).toBe(
    'A read of 1 byte touches a block of 8 bytes that has been freed when getcwd fails at main.c:5',
  );
});

test('with no budget, only the essential points are tried', async () => {
  const { run } = program('\nint main(void) { for (int i = 0; i < 100; i++) free(malloc(1)); }');
  expect((await run({ budgetSeconds: 0 })).points).toEqual({ total: 100, tried: 9 });
  expect((await run({ budgetSeconds: 0, exhaustive: true })).points).toEqual({ total: 100, tried: 100 });
});

test('a program that closes every descriptor by raw system calls is still tortured', async () => {
  const report = await program(`
    int main(void) {
      for (int fd = 3; fd < 1024; fd++) syscall(SYS_close, fd);
      char *block = malloc(1);
      *block = 0;
      free(block);
    }`).run();
  expect(labels(report)).toEqual(['null-deref 5']);
});

test("a child's free of an inherited block is not counted again", async () => {
  const { plainRuns } = await program(`
    int main(void) {
      char *inherited = malloc(8);
      if (fork() == 0) free(malloc(1));
      else wait(NULL);
      free(inherited);
    }`).run();
  expect(plainRuns).toMatchObject([{ allocations: 2, frees: 2 }]);
});

test('a straddling read does not hide what a guard page shows later', async () => {
  const report = await program(`
    char *odd, *digits; int main(void) {
      odd = calloc(24, 1), digits = malloc(16);
      if (!odd || !digits) exit(1);
      volatile int word = *(int *)(odd + 21);
      return strverscmp(memset(digits, '1', 16), "11111111111111111111111");
    }`).run();
  expect(labels(report)).toEqual(['overrun 5', 'overrun 6']);
});

test("a bad pointer for %n is not blamed on sprintf's buffer", async () => {
  const report = await program(`
    static char text[64];
    int main(void) { return sprintf(text, "ab%n", (int *)0x7e0000000000); }`).run();
  expect(labels(report)).toEqual(['crash 3']);
});

test('a run against guard pages that does not end is never clean', async () => {
  const report = await program(
    `
    int main(void) {
      char *block = malloc(16);
      while (block && (unsigned long)block % 4096 == 4080) usleep(1000);
      free(block);
    }`,
  ).run();
  expect(report.verdict).toBe('incomplete');
}, 120_000);

test('a run whose leaks could not be looked for is never clean', async () => {
  const report = await program(`
    #include <sys/resource.h>
    int main(void) { return setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) || !malloc(1); }`).run();
  expect([report.verdict, report.points.tried]).toEqual(['incomplete', 1]);
  expect(report.notices[0].message).toContain('leaks could not be looked for');
});

test("a thread's argument is unfreed, whether or not the thread has started", async () => {
  const { run } = program(`
    static void *idle(void *block) { for (;;) pause(); return block; }
    int main(void) { pthread_t thread; return pthread_create(&thread, NULL, idle, malloc(8)); }`);
  for (let round = 0; round < 5; round++)
    expect((await run({ families: ['io'] })).findings).toMatchObject([{ kind: 'unfreed' }]);
});

test("the poisoning macro of AddressSanitizer's own header is honoured", async () => {
  const report = await program(`
    #include <sanitizer/asan_interface.h>
    static char table[64];
    int main(void) { volatile char *bytes = table; ASAN_POISON_MEMORY_REGION(table, 64); return bytes[8]; }`).run();
  expect(labels(report)).toEqual(['use-after-free 4']);
});
