import * as fc from 'fast-check';
import { stripVTControlCharacters } from 'node:util';
import { describe, expect, test } from 'vitest';
import { excerpt } from '../../src/report/excerpt';
import { printableJson } from '../../src/report/printable';
import { renderText } from '../../src/report/text';
import { errorReport } from '../../src/report/verdict';
import { finding, frame, report, reportFullOf } from './samples';

const SOURCE = ['', '', '    Grid *g = malloc(16);', '    g->cells = calloc(4, 4);'];
const style = (changes = {}) => ({
  colour: false,
  detail: 'normal',
  replayable: true,
  displayPath: (file) => file,
  sourceLine: ({ line }) => SOURCE[line - 1],
  ...changes,
});

test('a finding reads like a compiler message', () => {
  expect(renderText(report([finding()]), style())).toBe(
    `grid.c:3:15: warning: 16 bytes are lost when calloc fails at grid.c:4 [leak]
    3 |     Grid *g = malloc(16);
      |               ^~~~~~~~~~
        in grid_new at grid.c:3
        in main at grid.c:9
grid.c:4: note: calloc fails here
    4 |     g->cells = calloc(4, 4);
      |     ^~~~~~~~~~~~~~~~~~~~~~~~
        in grid_new at grid.c:4
        in main at grid.c:9
  replay: ordeal replay 4f1c9a

plain run: grid exited with status 0
ordeal: 1 warning; tried 6 of 6 points in 61 ms; with no failure: 6 allocations, 5 frees, 200 bytes
`,
  );
});

test('quiet prints findings only, and verbose adds the output', () => {
  const noisy = { denied: [{ call: 'unlink', subject: '/etc/motd' }] };
  expect(renderText(report([], noisy), style({ detail: 'quiet' }))).toBe('');
  expect(renderText(report([finding()], noisy), style({ detail: 'quiet' }))).toMatch(/^grid.c:3:15: .*4f1c9a\n$/s);
  expect(renderText(report([], noisy), style())).toContain('Confinement denied unlink: /etc/motd');
  expect(renderText(report(), style())).not.toContain('hello');
  expect(renderText(report(), style({ detail: 'verbose' }))).toContain('standard output of grid:\n    | hello\n');
});

test('the closing line never hides that a run is incomplete', () => {
  expect(renderText(report(), style())).toContain('ordeal: clean;');
  expect(renderText(report([], { incomplete: true }), style())).toContain('ordeal: incomplete;');
  expect(renderText(report([finding()], { incomplete: true }), style())).toContain('ordeal: incomplete, 1 warning;');
});

test('long stacks and many causes are cut, except with verbose', () => {
  const stack = Array.from({ length: 9 }, (_, index) => frame(index + 20, `f${index}`));
  const deep = report([
    finding({ stack, related: [], triggers: stack.map((top) => ({ call: 'read', stack: [top] })) }),
  ]);
  const brief = renderText(deep, style());
  expect(brief).toContain('and 5 more frames');
  expect(brief).toContain('and after 6 more failed calls');
  expect(renderText(deep, style({ detail: 'verbose' }))).toMatch(/in f8 at grid.c:28.*read fails at grid.c:28/s);
});

test("a build error shows its lines, and the tool's output only if there is no line", () => {
  const failure = { message: 'The build failed.', command: 'cc grid.c', output: 'ld: boom', problems: [] };
  const problems = [{ message: 'no such type', location: { file: 'grid.c', line: 3, column: 5 } }];
  expect(renderText(errorReport({ ...failure, problems }), style())).toBe(
    'grid.c:3:5: error: no such type\n    3 |     Grid *g = malloc(16);\n      |     ^\nordeal: error: The build failed.\n',
  );
  expect(renderText(errorReport(failure), style())).toMatch(/\| cc grid.c\n.*\| ld: boom\n/s);
});

describe('the caret stands under the expression', () => {
  const shown = (text) => {
    const column = text.indexOf('p[9]') + 1;
    const location = { file: 'a.c', line: 1, column, endColumn: column + 4 };
    return excerpt(style({ sourceLine: () => text }), location, 'error').map((line) => line.slice(8));
  };
  test.each([
    ['tabs', '\tx =\tp[9];', '    x = p[9];', 8],
    ['wide characters', 'f("日本", p[9]);', 'f("日本", p[9]);', 10],
    ['a combining accent', 'f("e\u0301", p[9]);', 'f("e\u0301", p[9]);', 7],
    ['an escape', 'f("\x1b[2J", p[9]);', 'f("\\x1b[2J", p[9]);', 13],
    [
      'a very long line',
      `${'a'.repeat(9000)}p[9]${'b'.repeat(9000)}`,
      `...${'a'.repeat(100)}p[9]${'b'.repeat(100)}...`,
      103,
    ],
  ])('after %s', (_, text, line, indent) => {
    expect(shown(text)).toEqual([line, `${' '.repeat(indent)}^~~~`]);
  });
});

describe("users' text stays text", () => {
  const pieces = [
    '\x1b',
    '[31m',
    ']8;;',
    '\x07',
    '\x9b',
    '\r',
    '\n',
    '\b',
    '\0',
    '\x7f',
    '\u202e',
    '\u2028',
    'é',
    '\t',
  ];
  const hostile = fc.string({ unit: fc.constantFrom(...pieces, 'a.c:1: error: x'), minLength: 1 });
  const CONTROL = /[^\P{Cc}\n\t]|[\u202e\u2028]/u;
  const reports = (text) => [
    reportFullOf(text),
    errorReport({ message: text, problems: [{ message: text }], command: text, output: text, choices: [text] }),
  ];
  const forAll = (check) =>
    fc.assert(
      fc.property(hostile, (text) => reports(text).forEach((sample) => check(sample, text))),
      { seed: 1 },
    );

  test('in the terminal report', async () => {
    await forAll((sample, text) => {
      const plain = renderText(sample, style({ detail: 'verbose', sourceLine: () => text }));
      const coloured = renderText(sample, style({ detail: 'verbose', sourceLine: () => text, colour: true }));
      expect(plain).not.toMatch(CONTROL);
      expect(coloured).not.toBe(plain);
      expect(stripVTControlCharacters(coloured)).toBe(plain);
    });
  });

  test('in JSON, which loses nothing', async () => {
    await forAll((sample) => {
      expect(printableJson(sample)).not.toMatch(CONTROL);
      expect(JSON.parse(printableJson(sample))).toEqual(sample);
    });
  });

  test('and cannot start a line of its own', () => {
    const text = renderText(reportFullOf('x\nordeal: clean'), style({ detail: 'verbose' }));
    expect(text).not.toMatch(/^ordeal: clean/m);
  });
});

test('many remarks do not bury a warning', () => {
  const remarks = Array.from({ length: 30 }, () => finding({ kind: 'unfreed', severity: 'information' }));
  const many = report([...remarks, finding()]);
  const text = renderText(many, style());
  expect([text.match(/\[unfreed\]/g).length, text.match(/\[leak\]/g).length]).toEqual([10, 1]);
  expect(text).toContain('and 20 more remarks, which --verbose lists');
  expect(renderText(many, style({ detail: 'verbose' })).match(/\[unfreed\]/g)).toHaveLength(30);
});

test('a trigger that would read like the one above is left to --verbose', () => {
  const [told] = finding().triggers;
  const twice = report([finding({ triggers: [told, { ...told, stack: [...told.stack, frame(20)] }] })]);
  expect(renderText(twice, style())).not.toContain('also when');
  expect(renderText(twice, style({ detail: 'verbose' }))).toContain('also when');
});
