// The grammars, the links and the problem matcher, on what the report's renderer really writes.
import path from 'node:path';
import { expect, test } from 'vitest';
import { createRegistry } from 'vscode-tmgrammar-test/dist/common/index.js';
import manifest from '../../package.json';
import { renderText } from '../../server/src/report/text';
import { errorReport } from '../../server/src/report/verdict';
import { reportLinks } from '../src/report-links';

const inRoot = (file) => path.join(import.meta.dirname, '../..', file);
const registry = createRegistry([
  ...manifest.contributes.grammars.map((grammar) => ({ ...grammar, path: inRoot(grammar.path) })),
  { scopeName: 'source.c', path: inRoot('client/test/grammars/comments.tmLanguage.json') },
]);

/** Each token that has a scope of Ordeal's, as "text: innermost scope". */
async function tokens(scopeName, text) {
  const grammar = await registry.loadGrammar(scopeName);
  let state = null;
  return text.split('\n').flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens
      .filter(({ scopes }) => scopes.at(-1).endsWith('.ordeal'))
      .map(({ startIndex, endIndex, scopes }) => `${line.slice(startIndex, endIndex)}: ${scopes.at(-1).slice(0, -7)}`);
  });
}

const at = { file: 'my src/grid.c', line: 8, column: 3, endColumn: 9 };
const caller = { file: 'main.c', line: 5, column: 9, function: 'main' };
const finding = {
  id: '4f1c9a',
  kind: 'leak',
  severity: 'warning',
  message: '8 bytes are lost when calloc fails at my src/grid.c:8',
  location: at,
  stack: [{ ...at, function: 'grid_new' }, caller],
  triggers: [],
  related: [{ role: 'failed', message: 'calloc fails here', location: caller, stack: [caller] }],
  scenarios: ['default'],
  output: 'fake.c:1:1: error: printed by the program [crash]\n',
};
const REPORT = renderText(
  { ...errorReport(undefined), verdict: 'findings', findings: [finding, { ...finding, severity: 'information' }] },
  {
    colour: false,
    detail: 'verbose',
    replayable: true,
    displayPath: (file) => file,
    sourceLine: () => '  calloc(); // at x.c:1',
  },
);

test("the report's grammar tells its parts apart, and takes no output for a finding", async () => {
  const found = await tokens('text.ordeal-report', REPORT);
  expect(found).toEqual(
    expect.arrayContaining([
      'my src/grid.c:8:3: markup.underline.link',
      'warning: keyword.control',
      'information: keyword.other.note',
      '[leak]: entity.name.type.kind',
      '^~~~~~: keyword.control.caret',
      'grid_new: entity.name.function',
      'main.c:5:9: markup.underline.link',
      'replay: keyword.other.label',
      ' fake.c:1:1: error: printed by the program [crash]: string.unquoted.output',
      '1 warning, 1 remark: invalid.count',
    ]),
  );
});

test("the report's locations are links, and nothing in quoted source or output is", () => {
  const links = reportLinks(REPORT);
  const places = new Set(links.map(({ file, line, column }) => `${file} ${line} ${column}`));
  expect(places).toEqual(new Set(['my src/grid.c 8 3', 'my src/grid.c 8 1', 'main.c 5 9']));
  expect(REPORT.slice(links[0].start, links[0].end)).toBe('my src/grid.c:8:3');
});

test('the problem matcher takes the findings and nothing else', () => {
  const pattern = new RegExp(manifest.contributes.problemMatchers[0].pattern.regexp);
  expect(REPORT.split('\n').flatMap((line) => (pattern.test(line) ? [pattern.exec(line).slice(1)] : []))).toEqual([
    ['my src/grid.c', '8', '3', 'warning', finding.message, 'leak'],
    ['my src/grid.c', '8', '3', 'info', finding.message, 'leak'],
  ]);
});

const MARKER = 'ordeal:: keyword.other.marker';
const directive = (word) => `${word}: keyword.control.directive`;
const name = (word) => `${word}: variable.parameter`;

test.each([
  ['f(); // ordeal: ignore fd-leak it is kept', [MARKER, directive('ignore'), 'fd-leak: entity.name.type.kind']],
  [
    '// ordeal: require len >= 4',
    [MARKER, directive('require'), name('len'), '>=: keyword.operator', '4: constant.numeric'],
  ],
  ['/* ordeal: keeps buf */ int x;', [MARKER, directive('keeps'), name('buf')]],
  [
    '/*\n * ordeal: allocates n from pool\n */',
    [MARKER, directive('allocates'), name('n'), directive('from'), name('pool')],
  ],
  ['// ordeal: ignroe leak', [MARKER, 'ignroe: invalid.illegal.directive']],
  ['// what an ordeal: ignore it', []],
  ['puts("// ordeal: keeps buf");', []],
])('the comment grammar on %j', async (text, expected) => {
  expect(await tokens('source.c', text)).toEqual(expected);
});
