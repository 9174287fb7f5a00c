import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import * as launcher from '../../src/confine/launcher';
import { MAIN, MAKEFILE, printing, project, returning } from './harness';

const SOURCES = {
  'main.c': MAIN,
  'value.c': returning('value', 'N + EXTRA', '#include "n.h"\n#ifndef EXTRA\n#define EXTRA 0\n#endif'),
  'n.h': '#define N 1\n',
};
const only = (outputs) => Object.values(outputs).join();

describe.each([
  ['loose files', {}],
  ['a Makefile that lists no headers', { Makefile: MAKEFILE }],
  ['a Makefile with one command', { Makefile: 'app:\n\tcc *.c -o app\n' }],
])('building %s again', (_, buildFiles) => {
  it('starts no tool if nothing changed, and compiles only what an edit concerns', async () => {
    const { at, write, outputs, watchCompiler } = project({ ...SOURCES, ...buildFiles });
    const compiled = watchCompiler();
    const started = vi.spyOn(launcher, 'runConfined');
    const step = async (options = {}) => [only(await outputs('main.c', options)), compiled()];
    expect(await step()).toEqual(['1', ['main.c', 'value.c']]);
    expect(started).toHaveBeenCalled();

    started.mockClear();
    write(SOURCES);
    expect(await step()).toEqual(['1', []]);
    expect(started).not.toHaveBeenCalled();

    const { atime, mtime } = fs.statSync(at('n.h'));
    write({ 'n.h': '#define N 2\n' });
    fs.utimesSync(at('n.h'), atime, mtime);
    expect(await step()).toEqual(['2', ['value.c']]);

    expect(await step({ unsaved: new Map([['value.c', returning('value', '3')]]) })).toEqual(['3', ['value.c']]);
    expect(await step()).toEqual(['2', ['value.c']]);
  });

  it('sees new flags, a new compiler, an error and its mending, and a removed file', async () => {
    const { at, write, outputs, failure, watchCompiler } = project({ ...SOURCES, ...buildFiles });
    watchCompiler();
    expect(only(await outputs())).toBe('1');
    watchCompiler('-DEXTRA=10');
    expect(only(await outputs())).toBe('11');
    write({ 'ordeal.json': { cflags: ['-UEXTRA', '-DEXTRA=20'], allow: { paths: ['../log'] } } });
    expect(only(await outputs())).toBe('21');
    write({ 'n.h': '#error no\n' });
    expect((await failure()).message).toContain('n.h:1');
    write({ 'n.h': '#define N 2\n' });
    expect(only(await outputs())).toBe('22');
    fs.rmSync(at('value.c'));
    expect((await failure()).message).toMatch(/value/);
  });
});

describe('a change is not missed', () => {
  it('in the Makefile, in a file that it includes, or in a variable that it reads', async () => {
    const { write, outputs } = project({ ...SOURCES, Makefile: `CFLAGS = -DEXTRA=10\n${MAKEFILE}` });
    expect(await outputs()).toEqual({ app: '11' });
    write({ Makefile: `include settings\nCFLAGS = -DEXTRA=$(SIZE)\n${MAKEFILE}`, settings: 'SIZE ?= 20\n' });
    expect(await outputs()).toEqual({ app: '21' });
    write({ settings: 'SIZE ?= 30\n' });
    expect(await outputs()).toEqual({ app: '31' });
    vi.stubEnv('SIZE', '40');
    expect(await outputs()).toEqual({ app: '41' });
  });

  it('in a new header that hides another', async () => {
    const { write, outputs } = project({
      Makefile: 'CFLAGS = -Ifirst -Isecond\nmain:\n',
      'main.c': printing('N', '#include <n.h>'),
      'second/n.h': '#define N 1\n',
    });
    expect(await outputs()).toEqual({ main: '1' });
    write({ 'first/n.h': '#define N 2\n' });
    expect(await outputs()).toEqual({ main: '2' });
  });

  it('in what a header is generated from', async () => {
    const { write, outputs } = project({
      Makefile: 'main: main.o\nmain.o: | n.h\n%.h: %.in\n\tcp $< $@\n',
      'main.c': printing('N', '#include "n.h"'),
      'n.in': '#define N 1\n',
    });
    expect(await outputs()).toEqual({ main: '1' });
    write({ 'n.in': '#define N 2\n' });
    expect(await outputs()).toEqual({ main: '2' });
  });

  it('in a header beside the workspace', async () => {
    const { write, outputs } = project({ 'main.c': printing('N', '#include "../n.h"'), '../n.h': '#define N 1\n' });
    expect(await outputs()).toEqual({ main: '1' });
    write({ '../n.h': '#define N 2\n' });
    expect(await outputs()).toEqual({ main: '2' });
  });

  it('in a header outside the workspace that is saved during the build', async () => {
    const { at, write, outputs } = project({ '../other/n.h': '#define N 1\n' });
    const header = at('../other/n.h');
    write({
      'main.c': printing('N', `#include "${header}"`),
      Makefile: `main: main.c\n\tcc main.c -o main\n\tgrep -q 2 ${header} || echo '#define N 2' >${header}\n`,
      'ordeal.json': { allow: { paths: [header] } },
    });
    await outputs();
    expect(await outputs()).toEqual({ main: '2' });
  });

  it('in a source that is added where the Makefile gathers them', async () => {
    const { write, outputs } = project({
      Makefile: 'app: $(patsubst %.c,%.o,$(wildcard *.c))\n\tcc $^ -o $@\n',
      'main.c': printing('value()', '__attribute__((weak)) int value(void) { return 1; }'),
    });
    expect(await outputs()).toEqual({ app: '1' });
    write({ 'value.c': returning('value', '2') });
    expect(await outputs()).toEqual({ app: '2' });
  });
});

it('keeps whole an archive to which the rule for each object adds', async () => {
  const { write, outputs, failure } = project({
    Makefile: 'app: main.c libft.a\n\tcc $^ -o $@\nlibft.a: one.o two.o\n%.o: %.c\n\tcc -c $<\n\tar rcs libft.a $@\n',
    'main.c': printing('one() + two()', 'int one(void), two(void);'),
    'one.c': returning('one', '1'),
    'two.c': returning('two', '2'),
  });
  expect(await outputs()).toEqual({ app: '3' });
  write({ 'two.c': returning('two', 'oops') });
  expect((await failure()).message).toContain('two.c:2');
  write({ 'two.c': returning('two', '20') });
  expect(await outputs()).toEqual({ app: '21' });
});

it('links to bulky folders and files instead of copying them', async () => {
  const bulk = Object.fromEntries(Array.from({ length: 450 }, (_, index) => [`data/${index}.txt`, 'x']));
  const { at, built } = project({ ...SOURCES, ...bulk, Makefile: MAKEFILE, 'node_modules/a/a.c': 'no C', big: '' });
  fs.truncateSync(at('big'), 2 ** 31);
  const { tree } = await built();
  for (const name of ['data', 'node_modules', 'big']) expect(fs.readlinkSync(path.join(tree, name))).toBe(at(name));
});
