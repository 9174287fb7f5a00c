// The promises of confinement as a user meets them. server/test/confine tests the launcher's rules one by one.
import { execa } from 'execa';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CLI } from '../cli/sandbox';
import { labels, program } from './harness';

const APPENDS = `
    int main(int argc, char **argv) {
      long fd = syscall(SYS_openat, AT_FDCWD, argv[1], O_WRONLY | O_APPEND);
      return syscall(SYS_write, fd, "!", 1) != 1;
    }`;

test('a write outside is denied and named, and goes through once it is allowed or confinement is off', async () => {
  const { run, root, write } = program(APPENDS);
  const outside = path.join(root, 'outside.txt');
  const attempt = async (request = {}) => {
    fs.writeFileSync(outside, '');
    const { verdict, denied } = await run({ args: [outside], ...request });
    return { verdict, denied, changed: fs.readFileSync(outside, 'utf8') !== '' };
  };
  expect(await attempt()).toEqual({
    verdict: 'incomplete',
    denied: [{ call: 'openat', subject: outside }],
    changed: false,
  });
  expect(await attempt({ unconfined: true })).toEqual({ verdict: 'clean', denied: [], changed: true });
  write('ordeal.json', JSON.stringify({ allow: { paths: [outside] } }));
  expect(await attempt()).toEqual({ verdict: 'clean', denied: [], changed: true });
});

test('a workspace file named by its absolute path is written in the copy, even by a raw call', async () => {
  const { run, workspace } = program(APPENDS, {}, { 'log.txt': '' });
  expect(await run({ args: [`${workspace}/log.txt`] })).toMatchObject({ verdict: 'clean', denied: [] });
  expect(fs.readFileSync(`${workspace}/log.txt`, 'utf8')).toBe('');
});

test("a history in the home folder is the run's own", async () => {
  const { run, root } = program(`
    int main(void) {
      char name[4096], text[8] = "";
      sprintf(name, "%s/.history", getenv("HOME"));
      FILE *history = fopen(name, "a+");
      return !history || !fgets(text, 8, history) || strcmp(text, "old") || fputs("new", history) < 0 || fclose(history);
    }`);
  fs.writeFileSync(`${root}/.history`, 'old');
  vi.stubEnv('HOME', root);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await run({ families: ['alloc'] })).toMatchObject({ denied: [], plainRuns: [{ exitCode: 0 }] });
  expect(fs.readFileSync(`${root}/.history`, 'utf8')).toBe('old');
});

test('a program may rewrite many files of a bulky folder', async () => {
  const data = Object.fromEntries(Array.from({ length: 1500 }, (_, index) => [`data/${index}`, 'a']));
  const { run, workspace } = program(
    `
    int main(void) {
      for (int i = 0; i < 1500; i += 3) {
        char name[32];
        sprintf(name, "data/%d", i);
        int fd = open(name, O_RDWR);
        if (read(fd, name, 2) != 1 || write(fd, "b", 1) != 1) return 1;
        close(fd);
      }
    }`,
    { fail: ['alloc'] },
    data,
  );
  expect(await run()).toMatchObject({ verdict: 'clean', denied: [], plainRuns: [{ exitCode: 0 }] });
  expect(fs.readFileSync(`${workspace}/data/3`, 'utf8')).toBe('a');
});

test("a descriptor that Ordeal inherited is not the program's to write to", async () => {
  const { root, inside } = program('\nint main(void) { return write(77, "!", 1) == 1; }');
  const outside = path.join(root, 'inherited.txt');
  const script = 'exec "$0" "$1" run --format=json main.c 77>"$2"';
  const { stdout } = await inside('bash', ['-c', script, process.execPath, CLI, outside]);
  expect([JSON.parse(stdout).plainRuns[0].exitCode, fs.readFileSync(outside, 'utf8')]).toEqual([0, '']);
});

test('the network is closed until ordeal.json opens it', async () => {
  let connections = 0;
  const server = net
    .createServer((socket) => {
      connections++;
      // A run whose read fails hangs up with the byte unread.
      socket.on('error', () => {}).end('!');
    })
    .listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await new Promise((resolve) => server.once('listening', resolve));
  const { run, write } = program(`
    #include <arpa/inet.h>
    int main(int argc, char **argv) {
      struct sockaddr_in address = {AF_INET, htons(atoi(argv[1])), {htonl(INADDR_LOOPBACK)}};
      int fd = socket(AF_INET, SOCK_STREAM, 0);
      char byte;
      return connect(fd, (void *)&address, sizeof address) || read(fd, &byte, 1) != 1;
    }`);
  const args = [String((server.address() as net.AddressInfo).port)];
  expect(await run({ args })).toMatchObject({ verdict: 'incomplete', denied: [{ call: 'socket' }] });
  expect(connections).toBe(0);
  write('ordeal.json', JSON.stringify({ allow: { network: true } }));
  expect(await run({ args })).toMatchObject({ verdict: 'clean', plainRuns: [{ exitCode: 0 }] });
});

const LINGERS = `
    int main(void) {
      if (fork() == 0) setsid();
      for (;;) usleep(1000);
    }`;

const processesWith = (word: string) =>
  fs.readdirSync('/proc').filter((pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').at(-2) === word;
    } catch {
      return false;
    }
  });

test.each(['SIGINT', 'SIGKILL'] as const)(
  'after %s no process is left, nor a folder at the next start',
  async (signal) => {
    const { root, workspace, write, ordeal } = program(LINGERS);
    const env = { TMPDIR: path.join(root, 'tmp'), XDG_CACHE_HOME: path.join(root, 'cache') };
    fs.mkdirSync(env.TMPDIR);
    const running = execa(process.execPath, [CLI, 'run', '--jobs=1', 'main.c', '--', root], {
      cwd: workspace,
      env,
      reject: false,
    });
    // The command, the launcher, the keeper, the program and its child.
    await vi.waitFor(() => expect(processesWith(root).length).toBeGreaterThanOrEqual(5), 60_000);
    running.kill(signal);
    await running;
    await vi.waitFor(() => expect(processesWith(root)).toEqual([]), 60_000);
    write('main.c', 'int main(void) { return 0; }');
    await ordeal(['run', 'main.c'], { env });
    expect(fs.readdirSync(env.TMPDIR)).toEqual([]);
  },
);

test('a failure run that forks too often is stopped at the limit', async () => {
  const report = await program(`
    int main(void) {
      char *block = malloc(1);
      for (int i = 0; !block && i < 2500; i++) if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) for (;;) sleep(9);
      if (!block) sleep(60);
      free(block);
    }`).run({ families: ['alloc'], timeoutSeconds: 100, jobs: 1 });
  expect([labels(report), report.verdict]).toEqual([[], 'incomplete']);
  expect(report.notices).toContainEqual({ code: 'limit', message: expect.stringContaining('2048 processes') });
});
