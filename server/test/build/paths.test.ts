import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { MAIN, MAKEFILE, printing, project, returning, snapshot } from './harness';

const ODD = `l'été "2" $HOME #1 (a&b); 日本`;
const SOURCES = { 'main.c': MAIN, 'value.c': returning('value', '1') };

describe('paths as people have them', () => {
  it.each([ODD, '-rf', '@list', 'a:b\\c%d'])(
    'builds loose files called %s, and sees their headers change',
    async (name) => {
      const { built, write, outputs } = project(
        { [`${name}.c`]: printing('N', '#include "n.h"'), [`${name}/n.h`]: '#define N 1\n' },
        name,
      );
      expect((await built()).programs[0].files).toEqual([`${name}.c`, `${name}/n.h`]);
      write({ [`${name}/n.h`]: '#define N 2\n' });
      expect(await outputs(`${name}.c`)).toEqual({ [name]: '2' });
    },
  );

  it("builds with Make in a workspace whose name Make's own variables could not hold", async () => {
    const { outputs } = project({ ...SOURCES, Makefile: `CFLAGS = -I$(CURDIR) -I$(PWD)\n${MAKEFILE}` }, ODD);
    expect(await outputs()).toEqual({ app: '1' });
  });

  it('builds with a cache whose path has a space and an accent', async () => {
    const { at, outputs } = project({ ...SOURCES, Makefile: MAKEFILE });
    vi.stubEnv('XDG_CACHE_HOME', at('../my caché'));
    expect(await outputs()).toEqual({ app: '1' });
  });

  it('maps files back in a workspace that is opened through a link', async () => {
    const { root, workspace, built } = project({ ...SOURCES, Makefile: MAKEFILE });
    const link = path.join(root, 'link');
    fs.symlinkSync(workspace, link);
    const { programs, tree, sourcePath } = await built('.', { workspace: link, paths: [path.join(link, 'value.c')] });
    expect(programs[0].files).toEqual(['main.c', 'value.c']);
    expect([tree, link, workspace].map((folder) => sourcePath(`${folder}/value.c`))).toEqual(Array(3).fill('value.c'));
    expect(sourcePath('/usr/include/stdio.h')).toBeUndefined();
  });

  it('builds a linked library from elsewhere without writing there, and gets past loops of links', async () => {
    const { root, at, outputs } = project({
      'main.c': MAIN,
      Makefile: 'app: main.o lib/value.o\n\tcc $^ -o $@\n',
      '../library/value.c': returning('value', '1'),
    });
    for (const [name, target] of [
      ['lib', '../library'],
      ['self', '.'],
      ['up', '..'],
      ['loop', 'loop'],
      ['gone.c', 'nowhere'],
    ])
      fs.symlinkSync(target, at(name));
    const before = snapshot(path.join(root, 'library'));
    expect(await outputs('lib/value.c')).toEqual({ app: '1' });
    expect(snapshot(path.join(root, 'library'))).toEqual(before);
  });

  it.each([
    ['its own Makefile', 'app: main.o\n\tmake -C ../libft\n\tcc main.o ../libft/libft.a -o $@\n'],
    ["the workspace's Makefile", 'app: main.o ../libft/value.o\n\tcc $^ -o $@\n'],
  ])('builds a library beside the workspace by %s, without writing there', async (_, Makefile) => {
    const { root, write, outputs } = project({
      'main.c': MAIN,
      Makefile,
      '../libft/Makefile': 'libft.a: value.o\n\tar rcs $@ $^\n',
      '../libft/value.c': returning('value', '1'),
    });
    const before = snapshot(path.join(root, 'libft'));
    expect(await outputs()).toEqual({ app: '1' });
    expect(snapshot(path.join(root, 'libft'))).toEqual(before);
    write({ '../libft/value.c': returning('value', '2') });
    expect(await outputs()).toEqual({ app: '2' });
  });

  it("does not write through a link that the build puts in a folder's place", async () => {
    const { at, write, outputs } = project({ 'main.c': MAIN, '../library/value.c': returning('value', '1') });
    fs.symlinkSync('../library', at('lib'));
    write({ Makefile: `app:\n\tcc main.c lib/value.c -o $@\n\trm -r lib; ln -s ${at('../library')} lib\n` });
    const before = snapshot(at('../library'));
    expect(await outputs()).toEqual({ app: '1' });
    expect(await outputs('.', { unsaved: new Map([['lib/value.c', returning('value', '2')]]) })).toEqual({ app: '2' });
    expect(snapshot(at('../library'))).toEqual(before);
  });

  it('stays in the mirror when a path leaves the workspace and comes back', async () => {
    const { built, outputs } = project(
      { 'main.c': printing('N', '#include "../src/n.h"'), 'n.h': '#define N 1\n' },
      'src',
    );
    expect((await built()).programs[0].files).toEqual(['main.c', 'n.h']);
    expect(await outputs('.', { unsaved: new Map([['n.h', '#define N 2\n']]) })).toEqual({ main: '2' });
  });

  it('keeps the roots of a multi-root workspace apart', async () => {
    const roots = ['1', '2'].map((number) => project({ 'main.c': printing(number) }));
    expect(await Promise.all(roots.map(({ outputs }) => outputs()))).toEqual([{ main: '1' }, { main: '2' }]);
  });

  it('gets past a pipe, and a name that is not UTF-8', async () => {
    const { at, sh, outputs } = project({ ...SOURCES, Makefile: MAKEFILE });
    await sh('mkfifo pipe.c pipe');
    fs.writeFileSync(Buffer.from(at('caf\xe9.txt'), 'latin1'), '');
    expect(await outputs()).toEqual({ app: '1' });
  });
});

describe.each(['gcc', 'clang'])('the column of an error from %s', (compiler) => {
  it.each([
    ['tabs and non-ASCII text', '\n\t/* é😀 */\tint x = oops;', 2],
    ['a byte-order mark', '\ufeffint x = oops;', 1],
    ['CRLF', '\ufeff\r\n\r\nint x = oops;\r\n', 3],
  ])('is right after %s', async (_, text, line) => {
    vi.stubEnv('CC', compiler);
    const { problems } = await project({ 'a b.c': text }).failure('a b.c');
    const column = text.replace('\ufeff', '').split('\n')[line - 1].indexOf('oops') + 1;
    expect(problems[0].location).toEqual({ file: 'a b.c', line, column });
  });
});
