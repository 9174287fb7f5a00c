// Where gdb stops, over the protocol that VS Code speaks to it. ORDEAL_GDB names another gdb to try.
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { editorWith } from '../../server/test/lsp/editor';
import { chooseDebugger } from '../src/debuggers';
import { Adapter } from './adapter';
import { needing, tools } from './tools';

const { title, skip } = needing('under gdb', { 'gdb 14': tools });
const HEADERS = ['assert', 'pthread', 'stdio', 'stdlib', 'string', 'sys/wait', 'unistd'];

/** Lines count from the first of `lines`. The session is that of the lens on `lensLine`. */
async function debug(lines, lensLine, env) {
  const files = {
    'main.c': `#include "all.h"\n${lines.join('\n')}\n`,
    'all.h': `#define _GNU_SOURCE\n${HEADERS.map((name) => `#include <${name}.h>\n`).join('')}`,
    'ordeal.json': '{ "timeout": 1 }',
  };
  const editor = await editorWith(files, { options: { extension: true }, env });
  await editor.torture('main.c');
  const lenses = await editor.ask('textDocument/codeLens', 'main.c');
  const lens = lenses.find(({ range, command }) => range.start.line === lensLine && command.title.endsWith('Debug'));
  const run = await editor.request('ordeal/prepareDebug', lens.command.arguments[0]);
  const gdb = { command: process.env.ORDEAL_GDB ?? path.join(tools, 'bin/gdb'), speaksDap: true };
  const { adapter: command, configuration } = chooseDebugger({ gdb })(run);
  const adapter = new Adapter(command, run.scratch);
  const counted = (stop) => stop.replace(/\d+$/, (line) => line - 1);
  const first = counted(await adapter.launch(configuration));
  return { editor, adapter, first, go: async (how) => counted(await adapter.go(how)) };
}

describe(title, { skip }, () => {
  test.each(['gcc', 'clang'])('with %s, it stops on a call whose result is unused, and steps on', async (CC) => {
    const { editor, adapter, first, go } = await debug(
      [
        'int main(void) {',
        '  char mark[4] = "abc", *text = NULL;',
        '  asprintf(&text, "%s", mark);',
        '  int index = text ? 0 : 4;',
        '  free(text);',
        '  return mark[index] == 0;',
        '}',
      ],
      3,
      { CC },
    );
    expect(first).toBe('main 3');
    expect(adapter.frames[0].source.path).toBe(path.join(editor.folder, 'main.c'));
    expect([await go('next'), await go('continue')]).toEqual(['main 4', 'main 6']);
    expect([await adapter.evaluate('index'), await adapter.evaluate('mark[1]')]).toEqual(['4', "98 'b'"]);
  });

  test("of two calls that lead to one fault it fails the lens's, and a fault in libc shows the user's frame", async () => {
    const { first, go } = await debug(
      [
        'static int size(const char *text) { return strlen(text); }',
        'int main(void) {',
        '  char *one = strdup("one");',
        '  char *two = strdup("two");',
        '  int status = size(one) - size(two);',
        '  return free(one), free(two), status;',
        '}',
      ],
      4,
    );
    expect([first, await go('continue')]).toEqual(['main 4', 'size 1']);
  });

  test.each([
    ['the child', 6, 'char *block = malloc(1); if (!shared) _exit(1);'],
    ['its parent', 2, 'char *block = shared;'],
  ])('it follows the second fork to a fault, after a failure in %s', async (_, line, allocation) => {
    const { first, go } = await debug(
      [
        'int main(void) {',
        '  char *shared = malloc(1);',
        '  if (fork() == 0) _exit(0);',
        '  if (system("true") != 0) return free(shared), 1;',
        '  if (fork() == 0) {',
        `    ${allocation}`,
        '    *block = 0;',
        '    _exit(0);',
        '  }',
        '  while (wait(NULL) > 0) continue;',
        '  free(shared);',
        '}',
      ],
      line,
    );
    expect([first, await go('continue'), await go('continue')]).toEqual([`main ${line}`, 'main 7', 'end']);
  });

  test('it stops in a thread, and pauses where that hangs', async () => {
    const { first, go } = await debug(
      [
        'static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;',
        'static void *work(void *block) {',
        '  pthread_mutex_lock(&lock);',
        '  block = malloc(1);',
        '  if (block) pthread_mutex_unlock(&lock);',
        '  return free(block), NULL;',
        '}',
        'int main(void) {',
        '  pthread_t thread;',
        '  if (pthread_create(&thread, NULL, work, NULL) == 0) pthread_join(thread, NULL);',
        '  pthread_mutex_lock(&lock);',
        '}',
      ],
      4,
    );
    expect([first, await go('continue')]).toEqual(['work 4', 'main 11']);
  });

  test('a stash stops where the pointer is kept, and then where it is used', async () => {
    const { first, go } = await debug(
      ['static char *kept;', 'void keep(char *text) { kept = text; }', 'int peek(void) { return kept ? *kept : 0; }'],
      2,
    );
    expect([first, await go('continue')]).toEqual(['keep 2', 'peek 3']);
  });

  test("a pool's failure stops in the caller", async () => {
    const { first, go } = await debug(
      [
        '// ordeal: allocates size',
        'static char *take(int size) { static char pool[64]; return size > 64 ? NULL : pool; }',
        'int main(void) {',
        '  char *block = take(8);',
        '  return *block = 0;',
        '}',
      ],
      4,
    );
    expect([first, await go('continue')]).toEqual(['main 4', 'main 5']);
  });

  test.each([
    ['a leak', 'void *volatile block = malloc(1); block = NULL;'],
    ['an overrun', 'char bytes[2]; volatile int at = 2; bytes[at] = 0;'],
    ['an assertion', 'assert(getpid() == 0);'],
  ])('%s that needs no failure stops on its own line', async (_, bug) => {
    const { first, go } = await debug(['int main(void) {', '  free(malloc(1));', `  ${bug}`, '}'], 3);
    expect([first, await go('continue')]).toEqual(['main 3', 'end']);
  });
});
