import { execa } from 'execa';
import { describe, expect, it, vi } from 'vitest';
import { MAIN, printing, project, returning, snapshot } from './harness';

describe.each(['gcc', 'clang'])('loose files, with %s', (compiler) => {
  it('links what each main needs, and leaves the workspace alone', async () => {
    vi.stubEnv('CC', compiler);
    const { workspace, outputs } = project({
      'one.c': MAIN,
      'two.c': printing('2'),
      'lib/value.c': returning('value', 'deeper() + STEP', '#include "step.h"\nint deeper(void);'),
      'lib/far/down.c': returning('deeper', '40'),
      'include/step.h': '#define STEP 2\n',
      'broken.c': 'this is no C',
      'comment.c': '/*\nint main(void) { return 0; }\n*/\nint unused;\n',
    });
    const before = snapshot(workspace);
    expect(await outputs(['one.c', 'two.c'])).toEqual({ one: '42', two: '2' });
    expect(snapshot(workspace)).toEqual(before);
  });

  it('builds old C, C99 inline functions and variables that a header defines', async () => {
    vi.stubEnv('CC', compiler);
    const { outputs } = project({
      'shared.h': 'int counter;\ninline int twice(int n) { return 2 * n; }\n',
      'main.c':
        '#include "shared.h"\nmain() { char *p = malloc(1); *p = bump(); printf("%d", twice(*p + counter)); }\n',
      'bump.c': '#include "shared.h"\nint bump(void) { return ++counter; }\n',
    });
    expect(await outputs('main.c')).toEqual({ main: '4' });
  });
});

describe('loose files', () => {
  it('finds libm, threads and installed libraries', async () => {
    const headers = '#include <math.h>\n#include <pthread.h>\n#include <zlib.h>\nvolatile double nine = 9;';
    const { outputs } = project({ 'main.c': printing('(int)sqrt(nine) + !pthread_self() + crc32(0, 0, 0)', headers) });
    expect(await outputs()).toEqual({ main: '3' });
  });

  it('links C++ and assembly', async () => {
    const { outputs } = project({
      'main.c': printing('value() + seven', 'int value(void);\nextern int seven;'),
      'value.cpp':
        '#include <new>\nextern "C" int value() { try { throw *new int(3); } catch (int n) { return n; } }\n',
      'seven.s': '.data\n.globl seven\nseven: .long 7\n.section .note.GNU-stack,"",%progbits\n',
    });
    expect(await outputs('main.c')).toEqual({ main: '10' });
  });

  it('maps a file and a header to the programs that use them, and lists them if there are several', async () => {
    const { outputs, failure } = project({
      'one.c': printing('value() + ONE', '#include "value.h"\n#include "one.h"'),
      'two.c': printing('value()', '#include "value.h"'),
      'three.c': printing('3'),
      'one.h': '#define ONE 1\n',
      'value.h': 'int value(void);\n',
      'value.c': returning('value', '5'),
    });
    expect(await outputs('one.h')).toEqual({ one: '6' });
    expect((await failure('value.c')).choices).toEqual(['one', 'two']);
    expect((await failure('value.h')).choices).toEqual(['one', 'two']);
    expect(await outputs('value.c', { program: 'two' })).toEqual({ two: '5' });
    expect((await failure('value.c', { program: 'three' })).message).toMatch(/"three".*one, two/);
  });

  it('tells twins apart by the header that is included, or by the file that is named', async () => {
    const { outputs } = project({
      'main.c': printing('next()', '#include "next_bonus.h"'),
      'next.h': 'int next(void);\n',
      'next_bonus.h': 'int next(void);\n',
      'next.c': returning('next', '1', '#include "next.h"'),
      'next_bonus.c': returning('next', '2', '#include "next_bonus.h"'),
    });
    expect(await outputs('main.c')).toEqual({ main: '2' });
    expect(await outputs(['main.c', 'next_bonus.c'])).toEqual({ main: '2' });
  });

  it('takes a helper that two files define from the one that is needed anyway', async () => {
    const { outputs } = project({
      'main.c': printing('length() + next()', 'int length(void), next(void);'),
      'length.c': returning('length', '1'),
      'reader/next.c': returning('next', 'join()', 'int join(void);'),
      'reader/utils.c': returning('length', '1') + returning('join', '2'),
    });
    expect(await outputs('main.c')).toEqual({ main: '3' });
  });

  it('does not link an old twin in place of a file that has an error', async () => {
    const { failure } = project({
      'main.c': MAIN,
      'value.c': returning('value', 'oops'),
      'value_old.c': returning('value', '1'),
    });
    expect((await failure('main.c')).problems[0].location).toMatchObject({ file: 'value.c', line: 2 });
  });

  it('gives a file that no program uses as a unit, whose driver sees its static functions', async () => {
    const { open } = project({
      'unit.c':
        'int helper(void), absent(void);\nstatic int hidden(void) { return helper(); }\nint other(void) { return absent(); }\n',
      'helper.c': returning('helper', '8'),
    });
    const { programs, units } = await open('unit.c');
    expect(programs).toEqual([]);
    const { executable, unresolved } = await units[0].linkDriver(
      printing('hidden()', 'void ordeal_unresolved(const char *name) {}'),
    );
    expect(unresolved).toEqual(['absent']);
    expect((await execa(executable)).stdout).toBe('8');
  });

  it('says which files of a folder are in no program', async () => {
    const { built } = project({ 'main.c': printing('1'), 'spare.c': returning('spare', '1') });
    expect((await built()).notices).toEqual([
      { code: 'build', message: expect.stringMatching(/Not tested.*spare\.c/) },
    ]);
  });

  it('starts a program in the folder from which its files are found', async () => {
    const { built } = project({
      'tests/unit/main.c': printing('!fopen("data/text1", "r")'),
      'tests/data/text1': '',
      'tests/unit/near': '',
      top: '',
    });
    const folderFor = async (args) => {
      const { programs, tree } = await built('.', { args });
      return programs[0].scenarios[0].cwd.slice(tree.length);
    };
    expect([await folderFor(['-v']), await folderFor(['near']), await folderFor(['top'])]).toEqual([
      '/tests',
      '/tests/unit',
      '',
    ]);
  });

  it('builds unsaved text in place of the file', async () => {
    const { outputs } = project({ 'main.c': MAIN, 'value.c': returning('value', '1') });
    expect(await outputs('main.c', { unsaved: new Map([['value.c', returning('value', '2')]]) })).toEqual({
      main: '2',
    });
    expect(await outputs('main.c')).toEqual({ main: '1' });
  });
});
