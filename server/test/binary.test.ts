import { execaSync } from 'execa';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { readElf } from '../src/binary/elf';
import { Symbolizer } from '../src/binary/symbolizer';

const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'ordeal binäry-')));
afterAll(() => fs.rmSync(folder, { recursive: true }));

fs.mkdirSync(path.join(folder, 'lib'));
fs.writeFileSync(
  path.join(folder, 'lib/twice.h'),
  'static inline __attribute__((always_inline)) int twice(volatile int *n) {\n  return *n + *n;\n}\n',
);
fs.writeFileSync(
  path.join(folder, 'lib/util.c'),
  `#include <stdlib.h>
#include "twice.h"
typedef char *text;
typedef const text fixed;
int tentative;
__thread int own = 1;
__attribute__((weak)) int optional(void) { return 1; }
__attribute__((noinline)) static int hidden(int n) {
  return twice(&n) + own;
}
fixed make(int n) {
  for (int i = 0; i < n; i++)
    n -= hidden(i);
  return malloc(n);
}
`,
);
fs.writeFileSync(
  path.join(folder, 'main.c'),
  'char *make(int);\nint unused(int n) { return n * 3; }\nint main(int argc, char **argv) {\n  return !make(argc) + !argv;\n}\n',
);

let built = 0;
function compile(command, sources = ['main.c', 'lib/util.c']) {
  const [compiler, ...flags] = command.split(' ');
  const output = path.join(folder, `out${built++}`);
  execaSync(compiler, [...flags, ...sources, '-o', output], { cwd: folder });
  return output;
}

const symbolNamed = (file, name) => readElf(file).symbols.find((symbol) => symbol.name === name);
function addressesOf(file, name) {
  const { address, size } = symbolNamed(file, name);
  return Array.from({ length: size }, (_, offset) => address + offset);
}

describe('readElf', () => {
  test('tells the state, binding and type of symbols', () => {
    const object = compile('gcc -c -fcommon', ['lib/util.c']);
    const summary = (name) => ['state', 'binding', 'type'].map((key) => symbolNamed(object, name)[key]).join(' ');
    expect(readElf(object).type).toBe('relocatable');
    expect(['make', 'hidden', 'optional', 'malloc', 'tentative', 'own'].map(summary)).toEqual([
      'defined global function',
      'defined local function',
      'defined weak function',
      'undefined global other',
      'common global object',
      'defined global thread-local',
    ]);
  });

  test('tells executables from shared libraries, and static from dynamic', () => {
    const program = readElf(compile('gcc -fPIE -pie'));
    expect(program).toMatchObject({ type: 'executable', machine: process.arch, needed: ['libc.so.6'] });
    expect(program.interpreter).toMatch(/ld-linux/);
    expect(readElf(compile('gcc -static'))).toMatchObject({ type: 'executable', interpreter: undefined, needed: [] });
    const library = compile('gcc -shared -fPIC -s', ['lib/util.c']);
    expect(readElf(library).type).toBe('shared');
    expect(symbolNamed(library, 'make').state).toBe('defined');
  });

  test('takes text for no ELF file, and a truncated one for empty', () => {
    expect(readElf(path.join(folder, 'lib/util.c'))).toBeUndefined();
    const program = compile('gcc -g');
    fs.truncateSync(program, 100);
    expect(readElf(program)).toMatchObject({ symbols: [], interpreter: undefined });
  });
});

describe('Symbolizer', () => {
  test.each([
    'gcc -gdwarf-2',
    'gcc -gdwarf-3 -O2',
    'gcc -gdwarf-4 -no-pie',
    'gcc -gdwarf-5',
    'gcc -gdwarf-5 -O2 -gz=zlib',
    'gcc -g -ffunction-sections -Wl,--gc-sections',
    'clang -gdwarf-2',
    'clang -gdwarf-4 -O2',
    'clang -gdwarf-5',
  ])('agrees with addr2line on every byte of code from %s', (command) => {
    const program = compile(command);
    const addresses = ['main', 'make', 'hidden'].flatMap((name) => addressesOf(program, name));
    const input = addresses.map((address) => address.toString(16)).join('\n');
    const answers = execaSync('addr2line', ['-f', '-e', program], { input }).stdout.split('\n');
    const symbolizer = new Symbolizer(program);
    const compared = addresses.flatMap((address, index) => {
      const [, file, line] = /^(.*):([1-9]\d*)/.exec(answers[index * 2 + 1]) ?? [];
      return line ? [[symbolizer.locate(address), { path: path.normalize(file), line: Number(line) }, index]] : [];
    });
    expect(compared.length).toBeGreaterThan(addresses.length / 2);
    for (const [ours, theirs, index] of compared) {
      expect(ours).toMatchObject({ ...theirs, function: answers[index * 2] });
    }
  });

  test.each(['gcc -g', 'gcc -g -gdwarf64', 'clang -g', 'clang -g -ffunction-sections'])(
    'gives columns, return types and inlined calls with %s',
    (command) => {
      const program = compile(command);
      const symbolizer = new Symbolizer(program);
      const placesIn = (name) => addressesOf(program, name).map((address) => symbolizer.locate(address));
      const util = path.join(folder, 'lib/util.c');
      expect(placesIn('make')).toContainEqual({
        path: util,
        line: 14,
        column: 10,
        function: 'make',
        returnsPointer: true,
      });
      expect(placesIn('hidden').find((place) => place.function === 'twice')).toMatchObject({
        path: path.join(folder, 'lib/twice.h'),
        returnsPointer: false,
        inlinedAt: { path: util, line: 9, function: 'hidden' },
      });
    },
  );

  test('falls back to the symbol table without debug information, or with damaged one', () => {
    const [plain, damaged] = [compile('gcc'), compile('gcc -g')];
    const { offset, size } = readElf(damaged).sections.find(({ name }) => name === '.debug_info');
    fs.writeFileSync(damaged, fs.readFileSync(damaged).fill(0xf7, offset + 12, offset + size));
    expect(new Symbolizer(plain).hasDebugInfo).toBe(false);
    for (const program of [plain, damaged]) {
      expect(new Symbolizer(program).locate(symbolNamed(program, 'hidden').address + 1)).toEqual({
        function: 'hidden',
      });
      expect(new Symbolizer(program).locate(1)).toBeUndefined();
    }
  });
});
