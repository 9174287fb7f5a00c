import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { MAIN, outputOf, printing, project, returning, snapshot } from './harness';

const SHOWS_ITS_RUN = `#include <stdio.h>
#include <stdlib.h>
int value(void);
int main(int argc, char **argv) {
    FILE *file = fopen(argv[argc - 1], "r");
    printf("%d %s %c", value(), getenv("MODE"), file ? fgetc(file) : '?');
}
`;
const TESTED = { 'check.c': SHOWS_ITS_RUN, 'demo.c': MAIN, 'value.c': returning('value', 'N'), 'data/in.txt': 'x' };

describe('CMake', () => {
  it("keeps the user's options, and makes runs of CTest's tests", async () => {
    const { workspace, sh, built, write, outputs } = project({
      ...TESTED,
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
        set(CMAKE_C_COMPILER /usr/bin/gcc)
        project(demo C)
        set(NUMBER 1 CACHE STRING "")
        add_library(value SHARED value.c)
        target_compile_definitions(value PRIVATE N=\${NUMBER})
        link_libraries(value)
        add_executable(demo demo.c)
        add_executable(check check.c)
        enable_testing()
        add_test(NAME reads COMMAND check in.txt WORKING_DIRECTORY \${CMAKE_SOURCE_DIR}/data)
        add_test(NAME absolute COMMAND check \${CMAKE_SOURCE_DIR}/data/in.txt)
        add_test(NAME off COMMAND check)
        set_tests_properties(reads PROPERTIES ENVIRONMENT MODE=a=b)
        set_tests_properties(off PROPERTIES DISABLED ON)`,
    });
    await sh('cmake -S . -B build -DNUMBER=5 -DCMAKE_BUILD_TYPE=Release');
    const before = snapshot(workspace);
    const { programs, tree } = await built('value.c');
    expect(snapshot(workspace)).toEqual(before);
    expect(programs).toMatchObject([
      {
        name: 'check',
        scenarios: [
          { name: 'reads', args: ['in.txt'], cwd: path.join(tree, 'data') },
          { name: 'absolute', args: ['../data/in.txt'] },
        ],
      },
    ]);
    expect(await outputOf(programs[0])).toBe('5 a=b x');
    write({ 'value.c': returning('value', 'N + 1') });
    expect(await outputs('demo.c')).toEqual({ demo: '6' });
  });

  it('shows an error of CMakeLists.txt on its line', async () => {
    const { failure } = project({ 'main.c': printing('1'), 'CMakeLists.txt': 'project(p NONE)\nno_such(x)\n' });
    expect((await failure()).problems).toEqual([
      { message: 'Unknown CMake command "no_such".', location: { file: 'CMakeLists.txt', line: 2 } },
    ]);
  });
});

describe('Meson', () => {
  it('makes runs of its tests', async () => {
    const { built, write, outputs } = project({
      ...TESTED,
      'meson.build': `project('demo', 'c')
        value = library('value', 'value.c', c_args: '-DN=5')
        executable('demo', 'demo.c', link_with: value)
        check = executable('check', 'check.c', link_with: value, build_by_default: false)
        test('reads', check, args: files('data/in.txt'), env: ['MODE=m'])`,
    });
    const { programs } = await built('value.c');
    expect(programs).toMatchObject([{ name: 'check', scenarios: [{ name: 'reads' }] }]);
    expect(await outputOf(programs[0])).toBe('5 m x');
    write({ 'value.c': returning('value', 'N + 1') });
    expect(await outputs('demo.c')).toEqual({ demo: '6' });
  });
});

describe('other builds', () => {
  const SOURCES = { 'main.c': MAIN, 'value.c': returning('value', 'N') };

  it('runs configure first', async () => {
    const { outputs } = project({
      ...SOURCES,
      configure: '#!/bin/sh\nsed s/@N@/4/ Makefile.in >Makefile\n',
      'Makefile.in': 'app:\n\tcc -DN=@N@ main.c value.c -o app\n',
    });
    expect(await outputs()).toEqual({ app: '4' });
  });

  it('takes flags from compile_commands.json, and sees them change', async () => {
    const { workspace, write, outputs } = project({ ...SOURCES, 'my headers/n.h': '#define N (M + 1)\n' });
    const database = (m) => ({
      'build/compile_commands.json': [
        {
          directory: workspace,
          file: 'main.c',
          arguments: ['ccache', '/usr/bin/cc', '-c', 'main.c', '-o', 'x/main.o'],
        },
        { directory: '.', file: '../value.c', command: `cc -DM=${m} -I"../my headers" -include n.h -c ../value.c` },
      ],
    });
    write(database(1));
    expect(await outputs('value.c')).toEqual({ main: '2' });
    write(database(2));
    expect(await outputs('value.c')).toEqual({ main: '3' });
  });

  it('names a damaged compile_commands.json', async () => {
    const { failure } = project({ ...SOURCES, 'compile_commands.json': '[{"dire' });
    expect((await failure()).message).toMatch(/^compile_commands\.json is not a valid compilation database/);
  });

  it.each([['./make.sh 3 && true'], [['sh', 'make.sh', '3']]])('runs the command %j of ordeal.json', async (build) => {
    const { outputs } = project({
      ...SOURCES,
      Makefile: 'all:\n\tfalse\n',
      'make.sh': '#!/bin/sh\nmkdir -p out && /usr/bin/gcc -DN=$1 *.c -o out/app\n',
      'ordeal.json': { build },
    });
    expect(await outputs()).toEqual({ app: '3' });
  });

  it('refuses a command that compiles nothing', async () => {
    const { failure } = project({ ...SOURCES, 'ordeal.json': { build: 'true' } });
    expect((await failure()).message).toMatch(/"build" in ordeal\.json compiled no C file/);
  });

  it('ignores build files if told to', async () => {
    const settings = { build: false, cflags: ['-DN=9'] };
    const { outputs } = project({ ...SOURCES, Makefile: 'all:\n\tfalse\n', 'ordeal.json': settings });
    expect(await outputs()).toEqual({ main: '9' });
  });
});
