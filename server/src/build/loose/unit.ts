import fs from 'node:fs';
import path from 'node:path';
import { seemsToBeFunction } from '../c-text';
import { BuildError } from '../diagnostics';
import { digest, stem, textOf, writeIfDifferent } from '../files';
import type { Site } from '../site';
import type { Unit } from '../types';
import { link } from './linker';
import type { ObjectFile, Objects } from './objects';
import type { Resolver } from './resolver';

/** Room for a variable whose definition, and so whose size, is not in the workspace. */
const UNKNOWN_VARIABLE_BYTES = 65536;

function cString(text: string): string {
  return `"${text.replace(/["\\?]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

function standIns(symbols: string[], declarations: string): string {
  const definitions = symbols.map((name, index) =>
    seemsToBeFunction(declarations, name)
      ? `void ordeal_${index}(void) __asm__("${name}");\nvoid ordeal_${index}(void) { ordeal_unresolved("${name}"); }`
      : `char ordeal_${index}[${UNKNOWN_VARIABLE_BYTES}] __asm__("${name}") __attribute__((aligned(64))) = {0};`,
  );
  return ['void ordeal_unresolved(const char *name);', ...definitions, ''].join('\n');
}

export async function makeUnit(site: Site, objects: Objects, resolver: Resolver, file: string): Promise<Unit> {
  const { mirror, tools } = site;
  const { family } = await tools.compiler(objects.recipeFor(file).command[0]);
  const keepAll = family === 'clang' ? '-femit-all-decls' : '-fkeep-inline-functions';
  const full = await objects.compile(file, { name: 'all functions', flags: [keepAll] });
  // Some system headers have inline functions that cannot be compiled on their own.
  const object = full instanceof BuildError ? await objects.require(file) : full;

  function compileText(name: string, text: Buffer): Promise<ObjectFile> {
    const source = path.join(tools.out, `${digest(file, name)}.c`);
    writeIfDifferent(source, text);
    // The digest makes a changed text a changed recipe.
    const flags = [`-iquote${path.dirname(mirror.pathOf(file))}`, `-DORDEAL_TEXT=0x${digest(text.toString('latin1'))}`];
    return objects.require(file, { name, flags, source });
  }

  let drivers = 0;
  return {
    file,
    object: object.path,
    async linkDriver(driver) {
      const name = `driver ${drivers++}`;
      // A copy, because no #include can name every path. A byte-order mark is allowed only at the very start.
      const contents = fs.readFileSync(mirror.pathOf(file), 'latin1').replace(/^\xef\xbb\xbf/, '');
      const text = Buffer.concat([
        Buffer.from(`#define main ordeal_renamed_main\n#line 1 ${cString(mirror.pathOf(file))}\n`),
        Buffer.from(contents, 'latin1'),
        Buffer.from(`\n\n#undef main\n#line 1 ${cString(path.join(tools.out, 'driver.c'))}\n${driver}\n`),
      ]);
      const root = await compileText(name, text);
      const group = await resolver.gather(root);
      const fillIn = (symbols: string[]): Promise<ObjectFile> => {
        const declarations = site.ledger.inputsOf(group.map(({ id }) => id)).map(textOf);
        return compileText(`stand-ins for ${name}`, Buffer.from(standIns(symbols, declarations.join('\n'))));
      };
      return link(site, { key: `${file}\0${name}`, name: stem(file), objects: group, fillIn });
    },
  };
}
