// Fails every name of every row, and holds its result and errno against the manual pages.
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { callTable, POOL_CALL } from '../../src/engine/calls';
import { PROJECT, sandbox } from '../cli/sandbox';

const LIBC_CALLS = callTable().filter(({ name }) => name !== POOL_CALL);
const FIXTURE = fs.readFileSync(path.join(__dirname, 'fixtures/every-call.c'), 'utf8');
const TRIES = FIXTURE.split('\n').flatMap((text, index) => {
  const [, name, error] = /^ +TRY\((\w+), (\w+),/.exec(text) ?? [];
  return name ? [{ name, error, line: index + 1 }] : [];
});

/** Pages that leave their errors to another's. */
const DEFERS_TO = {
  'malloc.3': 'wcsdup asprintf open_memstream fdopendir fdopen getaddrinfo glob regcomp',
  'open.2': 'fopen mkstemp shm_open',
  'close.2': 'fclose',
  'read.2': 'fread fgets getdelim fgetc fscanf readdir',
  'write.2': 'fflush fwrite fputs fputc fprintf fseek',
  'pipe.2': 'popen',
  'fork.2': 'posix_spawn system',
};
/** Linux has no page for these, or leaves out what POSIX.1-2017 and C11 allow. */
const BY_STANDARD = {
  pthread_key_create: 'EAGAIN',
  pthread_mutex_init: 'ENOMEM',
  pthread_cond_init: 'ENOMEM',
  pthread_rwlock_init: 'ENOMEM',
  pthread_barrier_init: 'ENOMEM',
  sem_init: 'ENOSPC',
  thrd_create: 'ENOMEM',
};

function manualPage(name: string): string | undefined {
  const deferred = Object.entries(DEFERS_TO).find(([, names]) => names.split(' ').includes(name))?.[0];
  const file = (deferred ? [deferred] : [`${name}.2`, `${name}.3`])
    .map((page) => `/usr/share/man/man${page.at(-1)}/${page}.gz`)
    .find((page) => fs.existsSync(page));
  return file && gunzipSync(fs.readFileSync(file)).toString();
}

test('the fixture tries every name of the table, with its errno', () => {
  const names = LIBC_CALLS.flatMap(({ names, error }) => names.map((name) => `${name} ${error}`));
  expect(TRIES.map(({ name, error }) => `${name} ${error}`)).toEqual(expect.arrayContaining(names));
});

test.each([
  ['as it is', []],
  ['with 64-bit offsets', ['-D_FILE_OFFSET_BITS=64']],
])('every call fails as libc would, %s', async (_, cflags) => {
  const { json } = sandbox({ 'calls.c': FIXTURE, 'ordeal.json': JSON.stringify({ cflags }) });
  const report = await json(['run', '--budget=0', 'calls.c']);
  // The fixture aborts where a call has failed in the right way, and crashes where it has failed in another.
  const outcomes = report.findings.filter(({ kind }) => kind !== 'unfreed');
  expect(outcomes.map(({ kind, location }) => `${kind} ${location.line}`)).toEqual(
    TRIES.map(({ line }) => `abort ${line}`),
  );
  expect(report.verdict).toBe('clean');
});

test('the fortified names of a prebuilt program fail too', async () => {
  const { inside, json } = sandbox({ 'fortified.c': fs.readFileSync(path.join(__dirname, 'fixtures/fortified.c')) });
  await inside('gcc', ['-g', '-O1', '-D_FORTIFY_SOURCE=2', 'fortified.c', '-o', 'fortified'], { reject: true });
  const { stdout } = await inside('nm', ['-D', 'fortified']);
  for (const name of ['__open_2', '__read_chk', '__fread_chk', '__printf_chk', '__pread_chk', '__dprintf_chk'])
    expect(stdout).toContain(name);
  const report = await json(['run', './fortified']);
  const failed = report.findings.flatMap(({ triggers }) => triggers.map(({ call }) => call));
  expect(failed).toEqual(expect.arrayContaining(['open', 'read', 'fread', 'printf', 'pread', 'dprintf']));
});

test.skipIf(!manualPage('open'))("each row's errno is one that its manual page lists", () => {
  for (const { name, error } of LIBC_CALLS)
    if (name in BY_STANDARD) expect(error, name).toBe(BY_STANDARD[name]);
    else expect(manualPage(name), name).toMatch(new RegExp(`^\\.BR? .*\\b${error}\\b`, 'm'));
});

test('the manual lists the same rows', () => {
  const rows = fs.readFileSync(path.join(PROJECT, 'docs/failed-calls.md'), 'utf8').split('\n');
  for (const { names, error } of LIBC_CALLS)
    for (const name of names)
      expect(
        rows.some((row) => row.startsWith('|') && row.includes(`\`${name}\``) && row.includes(`\`${error}\``)),
        name,
      ).toBe(true);
});

test("a prebuilt program keeps its library's own glob and regcomp", async () => {
  const { inside, json } = sandbox({
    'own.c':
      'int glob(int a, int b, int c, int d, int e) { return a + e; }\nchar *regcomp(char *text) { return text; }\n',
    'main.c':
      'int glob(int, int, int, int, int); char *regcomp(char *);\nint main(void) { return glob(1, 0, 0, 0, 2) + *regcomp("\\4"); }\n',
  });
  await inside(
    'sh',
    ['-c', "gcc -shared -fPIC own.c -o libown.so && gcc -g main.c -L. -lown '-Wl,-rpath,$ORIGIN' -o app"],
    { reject: true },
  );
  expect(await json(['run', './app'])).toMatchObject({ findings: [], plainRuns: [{ exitCode: 7 }] });
});
