import fs from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { MAIN, MAKEFILE, printing, project, returning } from './harness';

describe('a failing build', () => {
  it("gives the compiler's error on its line, and the command as the Makefile has it", async () => {
    const { failure } = project({
      Makefile: 'app:\n\t@$(MAKE) -sC lib\n',
      'lib/Makefile': 'value.o:\n\t@cc -O2 -c value.c\n',
      'lib/value.c': returning('value', 'oops'),
    });
    const { problems, command, output } = await failure();
    expect(problems).toMatchObject([{ message: /oops.* undeclared/, location: { file: 'lib/value.c', line: 2 } }]);
    expect(command).toBe('cc -O2 -c value.c');
    expect(output).not.toContain(process.env.XDG_CACHE_HOME);
  });

  it.each([
    ['loose files', {}],
    ['Make', { Makefile: 'main: main.o\n' }],
  ])("gives the linker's error on its line, for %s", async (_, buildFiles) => {
    const { problems } = await project({ 'main.c': MAIN, ...buildFiles }).failure();
    expect(problems).toEqual([{ message: "undefined reference to `value'", location: { file: 'main.c', line: 3 } }]);
  });

  it.each([
    ['BUFFER_SIZE', '"cflags": ["-DBUFFER_SIZE=…"]'],
    ['oops', 'Mend that and run again.'],
    ['value()', '"ldflags"'],
  ])('says what may cure an unknown %s', async (unknown, cure) => {
    const { failure } = project({ 'main.c': `int value(void);\nint main(void) { return ${unknown}; }\n` });
    expect((await failure()).message).toContain(cure);
  });

  it('does not merge two definitions of a function', async () => {
    const value = returning('value', '1');
    const { failure } = project({ Makefile: MAKEFILE, 'main.c': MAIN + value, 'value.c': value });
    expect((await failure()).message).toMatch(/value\.c:2: multiple definition of `value'/);
  });

  it("gives Make's error on its line", async () => {
    const { failure } = project({ Makefile: 'app:\n    cc main.c\n', 'main.c': printing('1') });
    expect((await failure()).problems).toMatchObject([{ location: { file: 'Makefile', line: 2 } }]);
  });

  it('names the step that failed when no compiler did', async () => {
    const { failure } = project({
      Makefile: 'app:\n\t$(MAKE) -C lib\n',
      'lib/Makefile': '\nlib:\n\tno-such-tool ../main.c\n',
      'main.c': printing('1'),
    });
    const { message, problems } = await failure();
    expect(message).toContain('no-such-tool');
    expect(problems).toMatchObject([{ location: { file: 'lib/Makefile', line: 3 } }]);
  });
});

describe('bad input', () => {
  it.each([
    ['.', /nothing to torture/],
    ['absent.c', /absent\.c does not exist/],
    ['notes.txt', /notes\.txt is not a C file, a header or an ELF executable/],
    ['other.cpp', /other\.cpp is not C/],
    ['../outside.c', /outside the workspace/],
  ])('%s is refused with its cause', async (subject, cause) => {
    const { failure } = project({ 'notes.txt': 'text', 'other.cpp': '', '../outside.c': '' });
    expect((await failure(subject)).message).toMatch(cause);
  });

  it.each([
    [{ PATH: '/nowhere' }, /No C compiler was found/],
    [{ CC: 'no-such-cc' }, /"no-such-cc" that CC names was not found/],
    [{ CC: 'true' }, /neither gcc nor clang/],
  ])('with %j the compiler is named as the cause', async (environment, cause) => {
    const { failure } = project({ 'main.c': printing('1') });
    for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
    expect((await failure()).message).toMatch(cause);
  });
});

describe('a prebuilt program', () => {
  it('is run as it is, with a notice only if it has no debug information', async () => {
    const { at, sh, built } = project({ 'main.c': printing('1') });
    await sh('cc -g main.c -o full; cc main.c -o bare');
    expect(await built('full')).toMatchObject({ programs: [{ executable: at('full'), prebuilt: true }], notices: [] });
    expect((await built('bare')).notices).toMatchObject([{ code: 'no-debug-info' }]);
  });

  it.each([
    ['cc -static main.c', /statically linked/],
    ['cc main.c; chmod u+s a.out', /setuid/],
    ['gcc -fsanitize=address main.c', /sanitizer/],
    ['cc -c main.c -o a.out', /not a program/],
    ['cc main.c; chmod -x a.out', /no permission to run/],
  ])('made by "%s" is refused with its cause', async (script, cause) => {
    const { sh, failure } = project({ 'main.c': printing('1') });
    await sh(script);
    expect((await failure('a.out')).message).toMatch(cause);
  });

  it('for another processor is refused', async () => {
    const { at, sh, failure } = project({ 'main.c': printing('1') });
    await sh('cc main.c');
    const [bytes, machineOffset, riscV] = [fs.readFileSync(at('a.out')), 18, 243];
    bytes.writeUInt16LE(riscV, machineOffset);
    fs.writeFileSync(at('a.out'), bytes);
    expect((await failure('a.out')).message).toMatch(/another architecture/);
  });
});
