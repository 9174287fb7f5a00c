import Ajv from 'ajv';
import { applyEdits, parse } from 'jsonc-parser';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { globMatcher, loadConfig } from '../../src/config/config';
import { addScenarioEdit } from '../../src/config/edit';
import { settingsSchema } from '../../src/config/schema';
import { validateSettings } from '../../src/config/validate';
import { MAIN, MAKEFILE, printing, project, returning } from './harness';

const jsonSchema = z.toJSONSchema(settingsSchema, { target: 'draft-7' });

describe('the JSON schema', () => {
  it('is in step with the validator (`npx vitest run -u settings` writes it again)', async () => {
    const file = { ...jsonSchema, title: 'ordeal.json', allowComments: true, allowTrailingCommas: true };
    await expect(`${JSON.stringify(file, null, 2)}\n`).toMatchFileSnapshot('../../../schemas/ordeal.schema.json');
  });

  it('accepts the examples of the manual, which describes every key', () => {
    const manual = fs.readFileSync(path.join(__dirname, '../../../docs/settings.md'), 'utf8');
    const examples = Array.from(manual.matchAll(/```jsonc\n(.*?)```/gs), ([, text]) => text);
    expect(examples).not.toEqual([]);
    const accepts = new Ajv().compile(jsonSchema);
    for (const text of examples) expect(accepts(validateSettings(text, 'example'))).toBe(true);
    for (const key of Object.keys(settingsSchema.shape))
      expect(manual).toMatch(new RegExp(`\`\\$?${key.replace('$', '')}[\`.]`));
  });
});

describe('reading ordeal.json', () => {
  it.each([
    ['comments and trailing commas', '// note\n{ "budget": 3, /* more */ }'],
    ['a byte-order mark and CRLF', '\ufeff{\r\n\t"budget": 3\r\n}\r\n'],
  ])('allows %s', async (_, text) => {
    expect((await loadConfig(project({ 'ordeal.json': text }).workspace)).budget).toBe(3);
  });

  it.each([
    ['{\n  "budgt": 1 }', /"budgt" is not a setting; expected one of .*budget/, 2, 3],
    ['{ "budget": "1" }', /"budget": expected number/, 1, 13],
    ['{ "fail": ["alloc", "net"] }', /"fail\[1\]": expected one of "alloc"/, 1, 21],
    [
      '{ "targets": { "a": { "scenarios": [{ "args": "-v" }] } } }',
      /"targets\.a\.scenarios\[0\]\.args": expected array/,
      1,
      47,
    ],
    ['{ "scenarios": [{ "stdin": "", "stdinFile": "f" }] }', /not both/, 1, 45],
    ['{ "budget": 1\r\n  "strict": true }', /comma expected/, 2, 3],
    ['{ "budget": 1, "budget": 2 }', /"budget" is given twice/, 1, 16],
    ['[]', /the top level: expected object/, 1, 1],
  ])('refuses %j, with the key and the place', async (text, message, line, column) => {
    expect((await project({ 'ordeal.json': text }).failure()).problems).toEqual([
      { message: expect.stringMatching(message), location: { file: 'ordeal.json', line, column } },
    ]);
  });

  it('matches globs as .gitignore does', () => {
    const files = ['vendor/a.c', 'src/vendor/b.c', 'src/old.c', 'lib/src/old.c', 'x_test.c', 'main.c'];
    expect(files.filter(globMatcher(['vendor/', 'src/old.c', '*_test.c']))).toEqual(
      files.filter((file) => file !== 'lib/src/old.c' && file !== 'main.c'),
    );
  });
});

describe('targets', () => {
  const SOURCES = { 'main.c': MAIN, 'value.c': returning('value', '1') };

  it("name a build's program, and give it scenarios", async () => {
    const scenarios = [
      { args: ['a b', 'c'], stdin: 'é', env: { A: '1' }, runSeconds: 2 },
      { name: 'file', stdinFile: 'data/in', cwd: 'data' },
    ];
    const { built, failure } = project({
      ...SOURCES,
      Makefile: MAKEFILE,
      'data/in': 'input',
      'ordeal.json': { targets: { mine: { program: 'app', scenarios } }, scenarios: [{ name: 'shared' }] },
    });
    const { programs, tree } = await built();
    expect(programs.map(({ name }) => name)).toEqual(['mine']);
    expect(programs[0].scenarios).toEqual([
      { name: "'a b' c", args: ['a b', 'c'], stdin: Buffer.from('é'), env: { A: '1' }, cwd: tree, runSeconds: 2 },
      { name: 'file', args: [], stdin: Buffer.from('input'), env: {}, cwd: path.join(tree, 'data') },
    ]);
    expect((await built('.', { scenario: 'file' })).programs[0].scenarios).toMatchObject([{ name: 'file' }]);
    expect((await built('.', { args: ['x'] })).programs[0].scenarios).toMatchObject([{ args: ['x'] }]);
    expect((await failure('.', { scenario: 'other' })).message).toMatch(/No scenario is called "other"/);
  });

  it('may list their sources, and exclusions leave files out', async () => {
    const { outputs } = project({
      ...SOURCES,
      'fake/value.c': returning('value', '2'),
      'drafts/broken.c': printing('oops'),
      'ordeal.json': { targets: { faked: { sources: ['main.c', 'fake/*.c'] } }, exclude: ['drafts'] },
    });
    expect(await outputs()).toEqual({ faked: '2' });
  });

  it.each([
    [{ targets: { ghost: {} } }, /"targets\.ghost".*names no program.*one of main/],
    [{ targets: { a: { sources: ['none/*.c'] } } }, /"targets\.a\.sources".*matches no file/],
    [{ scenarios: [{ stdinFile: 'absent' }] }, /"stdinFile".*absent/],
    [{ scenarios: [{ cwd: '..' }] }, /"cwd".*not a folder of the workspace/],
    [{ allow: { paths: ['../absent'] } }, /"allow\.paths".*absent/],
  ])('%j is refused by its key', async (settings, message) => {
    expect((await project({ ...SOURCES, 'ordeal.json': settings }).failure()).message).toMatch(message);
  });
});

describe('adding a scenario', () => {
  const added = (text) => applyEdits(text, [addScenarioEdit(text, 'app', { args: ['new'] })]);

  it.each(['', '// only a comment', '{}'])('starts from %j', (text) => {
    expect(parse(added(text))).toEqual({ targets: { app: { scenarios: [{ args: ['new'] }] } } });
  });

  it('keeps comments, and the scenarios that ran before', () => {
    const text = added(
      '{\r\n  // why\r\n  "scenarios": [{ "name": "old" }],\r\n  "targets": { "t": { "program": "app" } }\r\n}',
    );
    expect(text).toContain('// why\r\n');
    expect(parse(text).targets.t.scenarios).toEqual([{ name: 'old' }, { args: ['new'] }]);
  });
});
