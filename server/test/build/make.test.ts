import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readElf } from '../../src/binary/elf';
import { MAIN, MAKEFILE, printing, project, returning, snapshot } from './harness';

const isChecked = (executable) => readElf(executable)!.dynamicSymbols.some(({ name }) => name.startsWith('__asan_'));
const SOURCES = { 'main.c': MAIN, 'value.c': returning('value', '7') };

describe('Make', () => {
  it('builds a silent, recursive, already built tree with hard-coded compilers, and touches nothing', async () => {
    const { workspace, sh, built, outputs } = project({
      Makefile: 'app: main.c\n\t@$(MAKE) -sC lib\n\t@/usr/bin/gcc -O2 -s -static main.c -Llib -lvalue -o app\n',
      'main.c': MAIN,
      'lib/Makefile': 'libvalue.a: value.c\n\t@clang -DV=7 -Iinc -c value.c && ar rcs $@ value.o\n',
      'lib/value.c': returning('value', 'V + W', '#include <w.h>'),
      'lib/inc/w.h': '#define W 1\n',
    });
    await sh('make');
    const before = snapshot(workspace);
    const [program] = (await built('lib/value.c')).programs;
    expect(program.files).toEqual(['lib/inc/w.h', 'lib/value.c', 'main.c']);
    expect(isChecked(program.executable)).toBe(true);
    expect(await outputs('lib/inc/w.h')).toEqual({ app: '8' });
    expect(snapshot(workspace)).toEqual(before);
  });

  it('runs a program with the shared library that was built for it', async () => {
    const { outputs } = project({
      ...SOURCES,
      Makefile: 'app: libvalue.so\n\tcc main.c -L. -lvalue -o $@\nlibvalue.so:\n\tcc -shared -fPIC value.c -o $@\n',
    });
    expect(await outputs('value.c')).toEqual({ app: '7' });
  });

  it('finds a Makefile in a subfolder, above the file or beside it', async () => {
    const { outputs } = project({
      'philo/Makefile': MAKEFILE,
      'philo/main.c': MAIN,
      'philo/value.c': returning('value', '1'),
      'tool/src/tool.c': printing('N'),
      'tool/build/Makefile': 'tool:\n\tcc -DN=2 ../src/tool.c -o tool\n',
    });
    expect(await outputs('tool/src/tool.c')).toEqual({ tool: '2' });
    expect(await outputs()).toEqual({ app: '1', tool: '2' });
  });

  it('drops the flags that would hide bugs or stop the build, also in a response file', async () => {
    const { outputs } = project({
      Makefile: 'app:\n\tcc @flags -c main.c\n\tcc -fsanitize=address -flto -Wl,-s,-z,now main.o -o app\n\tstrip app\n',
      flags: `-O3 -Wall -Werror -fsanitize=address -D_FORTIFY_SOURCE=2 '-DTEXT="a b"' @more`,
      more: '-DN=\\1',
      'main.c': printing('(int)sizeof TEXT + N', '#ifdef __OPTIMIZE__\n#error\n#endif\nstatic int unused;'),
    });
    expect(await outputs()).toEqual({ app: '5' });
  });

  it('runs generators, and builds C++ and assembly beside C', async () => {
    const { outputs } = project({
      Makefile: 'app: main.o value.o seven.o\n\t$(CXX) $^ -o $@\nmain.o: made.h\nmade.h: maker\n\t./maker >$@\n',
      'maker.c': printing('100'),
      'main.c': printing('value() + seven +\n#include "made.h"\n', 'int value(void);\nextern int seven;'),
      'value.cpp': 'extern "C" int value() { return *new int(3); }\n',
      'seven.S': '.data\n.globl seven\nseven: .long 7\n.section .note.GNU-stack,"",%progbits\n',
    });
    expect(await outputs('main.c')).toEqual({ app: '110' });
  });

  it("builds a main that the default goal leaves out with the project's flags", async () => {
    const { outputs } = project({
      ...SOURCES,
      Makefile: `CFLAGS = -DN=30\n${MAKEFILE}bonus: checker.o value.o\n\t$(CC) -o checker $^\n`,
      'checker.c': printing('value() + N', 'int value(void);'),
    });
    expect(await outputs('checker.c')).toEqual({ checker: '37' });
  });

  it("links the test's main that lies beside a library", async () => {
    const { outputs } = project({ ...SOURCES, Makefile: 'libvalue.a: value.o\n\tar rcs $@ $^\n' });
    expect(await outputs()).toEqual({ main: '7' });
  });

  it('uses a library that came without its source, and says so', async () => {
    const { sh, built, outputs } = project({ ...SOURCES, Makefile: 'app: main.o\n\tcc main.o libvalue.a -o app\n' });
    await sh('cc -c value.c; ar rcs libvalue.a value.o; rm value.c value.o');
    expect(await outputs()).toEqual({ app: '7' });
    expect((await built()).notices[0].message).toMatch(/^libvalue\.a is used as it is/);
  });

  it('tests a program although another part of the build fails, and says so', async () => {
    const { built, failure } = project({
      ...SOURCES,
      Makefile: `all: other app\n${MAKEFILE}`,
      'other.c': printing('oops'),
    });
    const { programs, notices } = await built('main.c');
    expect(programs.map(({ name }) => name)).toEqual(['app']);
    expect(notices).toMatchObject([{ location: { file: 'other.c', line: 3 } }]);
    expect((await failure()).message).toContain('other.c:3');
  });

  it('stops at an error in a header instead of repeating it for every file', async () => {
    const sources = Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}.c`, '#include "all.h"\n']));
    const { failure, watchCompiler } = project({
      ...sources,
      'main.c': printing('1'),
      'all.h': 'oops x;\n',
      Makefile: 'app: a.o b.o c.o main.o\n\tcc $^ -o $@\n',
    });
    const compiled = watchCompiler();
    expect((await failure('main.c')).problems).toMatchObject([{ location: { file: 'all.h', line: 1 } }]);
    expect(compiled()).toEqual(['a.c']);
  });

  it('keeps a build that names the workspace by its absolute path in the mirror', async () => {
    const { workspace, write, outputs } = project(SOURCES);
    write({ Makefile: `app:\n\tcc ${workspace}/main.c ${workspace}/value.c -o ${workspace}/app\n` });
    const before = snapshot(workspace);
    expect(await outputs()).toEqual({ app: '7' });
    expect(snapshot(workspace)).toEqual(before);
  });

  it('confines the build, and names what was denied', async () => {
    const { at, write, failure } = project({ ...SOURCES, '../kept/file': 'kept' });
    write({ Makefile: `app:\n\trm ${at('../kept/file')}\n\tcc main.c value.c -o app\n` });
    expect((await failure()).message).toMatch(/Confinement denied it unlink.*kept\/file/);
    expect(fs.readFileSync(at('../kept/file'), 'utf8')).toBe('kept');
  });

  it.each([
    ['only prints help', 'help:\n\t@echo Use make all\nall:\n\tcc -DN=4 main.c -o main\n'],
    ['runs its program and removes it', 'check:\n\tcc -DN=4 main.c -o check && ./check && rm check\n'],
  ])('keeps the flags of a Makefile whose default goal %s', async (_, Makefile) => {
    expect(await project({ Makefile, 'main.c': printing('N') }).outputs()).toEqual({ main: '4' });
  });

  it.each([
    ['a stamp file', 'done: main.c\n\tcc -DN=4 main.c -o app && touch $@\n'],
    ['a large program', 'app.out: main.c\n\tcc -DN=4 main.c -o $@ && truncate -s 5M $@\n'],
  ])("is not put off by %s of the user's own build", async (_, Makefile) => {
    const { sh, outputs } = project({ Makefile, 'main.c': printing('N') });
    await sh('make');
    expect(Object.values(await outputs())).toEqual(['4']);
  });

  it.each([
    '-ffunction-sections -Wl,--gc-sections',
    '-nodefaultlibs -lc',
    '-std=c89 -pedantic-errors -no-pie -fvisibility=hidden -Wl,--as-needed',
  ])('builds with %s', async (flags) => {
    const { built, outputs } = project({ ...SOURCES, Makefile: `app:\n\tcc *.c ${flags} -o app\n` });
    expect(await outputs()).toEqual({ app: '7' });
    expect((await built()).programs[0].files).toEqual(['main.c', 'value.c']);
  });

  it('lets a generator get away with a bug, as it does in your own build', async () => {
    const { outputs } = project({
      Makefile: 'main: main.c made.h\n\tcc main.c -o $@\nmade.h: maker\n\t./maker >$@\n',
      'maker.c': printing('(((char *)malloc(1))[1] = 5)', '#include <stdlib.h>'),
      'main.c': printing('\n#include "made.h"\n'),
    });
    expect(await outputs('main.c')).toEqual({ main: '5' });
  });

  it('passes over an empty Makefile', async () => {
    expect(await project({ ...SOURCES, Makefile: '# to do: all\n' }).outputs()).toEqual({ main: '7' });
  });

  it('says so if the default goal compiles nothing', async () => {
    const { built } = project({ ...SOURCES, Makefile: 'help:\n\t@echo Use make app\n' });
    const { programs, notices } = await built();
    expect(programs.map(({ name }) => name)).toEqual(['main']);
    expect(notices[0].message).toMatch(/^Makefile compiled no C file/);
  });
});
