// cases.test.ts shows that Ordeal finds what the marks say. This shows that Valgrind does too.
import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../cli/sandbox';

const CASES = path.join(__dirname, '../../../test-fixtures/cases/uninit');

/** The lines that only one of the two reports, by some of their text. */
const DIFFERENCES = {
  // Valgrind fails no call.
  'cleanup-frees-unset-field.c': ['free(parser->tokens)'],
  // No value of the index changes the result.
  'clean-harmless-reads.c': ['sparse[5]'],
  // Valgrind reports the use, and Ordeal the read.
  'many-kinds-of-use.c': ['total += 5', 'printf("%ld', 'int status ='],
  // Padding in a file changes nothing that the program does.
  'shown-as-raw-bytes.c': ['fclose'],
};

test.each(fs.readdirSync(CASES))('Valgrind agrees on %s', async (name) => {
  const text = fs.readFileSync(path.join(CASES, name), 'utf8');
  const inside = execa({ cwd: sandbox({ [name]: text }).workspace, input: '' });
  await inside('gcc', ['-gdwarf-4', '-w', '-fno-builtin', '-pthread', name]);
  const { stderr } = await inside('valgrind', ['-q', '--track-origins=yes', './a.out'], { reject: false });
  const lines = text.split('\n');
  const theirs = stderr
    .split(/^==\d+== $/m)
    .filter((error) => error.includes('uninitialised') && !error.includes('created by a stack allocation'))
    .flatMap((error) => new RegExp(`${name}:(\\d+)`).exec(error.split('Uninitialised value was')[0])?.[1] ?? [])
    .map((line) => lines[Number(line) - 1]);
  // Of the lines that share a tag, the last is the use.
  const ours = lines.filter((line, at) => {
    const tag = / @\w+$/.exec(line)?.[0];
    return line.includes('EXPECT uninit') && !(tag && lines.slice(at + 1).some((later) => later.endsWith(tag)));
  });
  const differing = lines.filter((line) => ours.includes(line) !== theirs.includes(line));
  expect(differing).toEqual((DIFFERENCES[name] ?? []).map((part) => expect.stringContaining(part)));
});
