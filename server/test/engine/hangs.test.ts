import { expect, test } from 'vitest';
import { labels, program } from './harness';

// Far beyond the test's own limit: a run that waited for it would fail the test.
const NEVER = 10_000;

test('a deadlock is told without the timeout, with every thread and the last output', async () => {
  const report = await program(`
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *work(void *unused) { pthread_mutex_lock(&lock); return unused; }
    int main(void) {
      pthread_t thread;
      printf("last words");
      pthread_mutex_lock(&lock);
      if (!pthread_create(&thread, NULL, work, NULL)) pthread_join(thread, NULL);
    }`).run({ timeoutSeconds: NEVER, families: ['alloc'] });
  expect(labels(report)).toEqual(['hang 3']);
  expect(report.findings[0]).toMatchObject({
    message: expect.stringContaining('for a lock'),
    output: 'last words',
    related: [{ role: 'thread', location: { line: 8 } }],
  });
});

test('a spin costs the timeout once, not once for each point', async () => {
  const calls = Array.from({ length: 40 }, () => 'step();').join('\n');
  // Forty timeouts would be beyond the test's limit.
  const report = await program(`
    static void step(void) { char *block = malloc(1); while (!block) {} free(block); }
    int main(void) {\n${calls}\n}`).run({ timeoutSeconds: 4, jobs: 1 });
  expect(labels(report)).toEqual(['hang 2']);
  expect(report.findings[0].triggers).toHaveLength(40);
});

test('a loop that prints more than the limit on output is still a hang', async () => {
  const report = await program(`
    static char page[1 << 20];
    int main(void) {
      char *block = malloc(1);
      for (int written = 0; !block && written < 1100;) if (lseek(2, 0, SEEK_END) < 1 << 29) written += write(2, page, sizeof page) > 0;
      while (!block) { pause(); }
      free(block);
    }`).run({ timeoutSeconds: NEVER, jobs: 1 });
  expect([labels(report), report.notices]).toEqual([['hang 6'], []]);
});

test('children that are caught at different places in one loop are one hang', async () => {
  const report = await program(`
    static void nap(void) { usleep(1000); }
    static void doze(void) { usleep(1000); }
    static void live(int child) { char *block = malloc(1); while (!block) child ? nap() : doze(); _exit(0); }
    int main(void) {
      for (int child = 0; child < 2; child++) if (!fork()) live(child);
      while (wait(NULL) > 0) {}
    }`).run({ timeoutSeconds: 0.3, families: ['alloc'] });
  expect(report.findings.filter(({ kind }) => kind === 'hang')).toHaveLength(1);
});

test('an error path that sleeps for longer than the timeout has not hung', async () => {
  const report = await program(`
    int main(void) {
      char *block = malloc(1);
      if (time(NULL) && !block) usleep(900000);
      free(block);
    }`).run({ timeoutSeconds: 0.3 });
  expect([report.verdict, report.points]).toEqual(['clean', { total: 1, tried: 1 }]);
});

const SERVER = `
    int main(void) {
      char *state = malloc(8);
      state[0] = 0;
      for (;;) pause();
    }`;

test('a program that never ends is a hang, whose message names the run length', async () => {
  const report = await program(SERVER).run({ timeoutSeconds: NEVER });
  expect(labels(report)).toEqual(['null-deref 4', 'hang 5']);
  expect(report.findings[1].message).toContain('"runSeconds"');
});

test.each([
  ['waits', SERVER],
  ['spins', SERVER.replace('pause()', '')],
])('with a run length, a program that %s for ever is stopped and its failure runs count', async (_, code) => {
  const report = await program(code, { scenarios: [{ runSeconds: 0.3 }] }).run();
  expect(labels(report)).toEqual(['null-deref 4']);
  expect(report.plainRuns[0].ending).toBe('was stopped after 300 ms');
});

test('a correct threaded program is clean 100 times out of 100, with more runs than processors', async () => {
  const scenarios = Array.from({ length: 25 }, (_, index) => ({ name: String(index) }));
  const { run } = program(
    `
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static int left = 6;
    static void *work(void *unused) {
      for (;;) {
        pthread_mutex_lock(&lock);
        int has_work = left-- > 0;
        pthread_mutex_unlock(&lock);
        if (!has_work) return strdup("done");
        free(malloc(16));
      }
    }
    int main(void) {
      pthread_t threads[4];
      int made = 0;
      while (made < 4 && !pthread_create(&threads[made], NULL, work, NULL)) made++;
      for (void *result; made-- > 0; free(result)) pthread_join(threads[made], &result);
    }`,
    { scenarios },
  );
  const reports = await Promise.all([1, 2, 3, 4].map(() => run({ jobs: 2 })));
  expect(reports.flatMap(({ findings }) => findings)).toEqual([]);
  expect(reports.map(({ verdict, plainRuns }) => [verdict, plainRuns.length])).toEqual(Array(4).fill(['clean', 25]));
});
