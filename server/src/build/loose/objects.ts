import fs from 'node:fs';
import path from 'node:path';
import { readElf } from '../../binary/elf';
import { inlineAmong } from '../c-text';
import { BuildError } from '../diagnostics';
import { digest, distance, isC, isCxx, isHeader, stampOf, statOf } from '../files';
import { INLINE_FLAGS } from '../flags';
import { marksIn, type Recipe } from '../ledger';
import type { Projects } from '../project/projects';
import type { Site } from '../site';
import type { Catalogue } from './catalogue';
import { systemSymbols } from './system';

export interface ObjectFile {
  /** The workspace's file that it stands for. */
  file: string;
  path: string;
  stamp: string;
  /** Its compilation, and a digest of the recipe. */
  id: string;
  recipe: string;
  exports: string[];
  imports: string[];
  /** The imports that the C library does not define. */
  missing: string[];
  linkFlags: string[];
}

export interface Variant {
  name: string;
  flags: string[];
  /** Compiled in place of the file. */
  source?: string;
}

export const hasMain = (object: ObjectFile): boolean => object.exports.includes('main');

/** Compiles single files outside the mirror, and keeps each object while its inputs stay the same. */
export class Objects {
  readonly #jobs = new Map<string, Promise<ObjectFile | BuildError>>();
  #isSystem?: (symbol: string) => boolean;

  constructor(
    private readonly site: Site,
    private readonly catalogue: Catalogue,
    private readonly projects: Projects,
  ) {}

  /** A file that does not compile gives its error, which is for the caller to throw if the file matters. */
  compile(file: string, variant: Variant = { name: '', flags: [] }): Promise<ObjectFile | BuildError> {
    const key = `${file}\0${variant.name}`;
    let job = this.#jobs.get(key);
    if (!job) this.#jobs.set(key, (job = this.cachedOrCompiled(key, file, variant)));
    return job;
  }

  async require(file: string, variant?: Variant): Promise<ObjectFile> {
    const object = await this.compile(file, variant);
    if (object instanceof BuildError) throw object;
    return object;
  }

  /** A file that the project does not compile gets the flags of the nearest one that it does. */
  recipeFor(file: string): Recipe {
    const { recipes, covers } = this.projects;
    const own = recipes.get(file);
    if (own) return own;
    const others = covers(file) && !isCxx(file) ? [...recipes].filter(([other]) => isC(other)) : [];
    const [nearest] = others.sort(([a], [b]) => distance(file, a) - distance(file, b));
    return nearest?.[1] ?? { cwd: this.site.mirror.tree, command: this.site.tools.defaultCommand };
  }

  private async cachedOrCompiled(key: string, file: string, variant: Variant): Promise<ObjectFile | BuildError> {
    const { store, ledger } = this.site;
    const recipe = this.recipeFor(file);
    const known = store.state.objects.get(key);
    const recipeDigest = digest(recipe.cwd, recipe.command, variant.flags);
    if (known?.recipe === recipeDigest && ledger.get(known.id) && known.stamp === stampOf(statOf(known.path)))
      return known;

    if (known) ledger.forget(known.id);
    const output = path.join(this.site.tools.out, `${digest(key)}.o`);
    const attempt = (flags: string[]): Promise<ObjectFile | BuildError> =>
      this.run(file, recipe, { ...variant, flags: [...variant.flags, ...flags] }, output, recipeDigest);
    let object = await attempt([]);
    if (object instanceof BuildError) return object;
    const ownFiles = this.site.filesOf([object.id]).map((input) => this.site.mirror.pathOf(input));
    if (inlineAmong(object.missing, [...ownFiles, ...(variant.source ? [variant.source] : [])]).length > 0) {
      ledger.forget(object.id);
      object = await attempt(INLINE_FLAGS.compile);
      if (object instanceof BuildError) return object;
      object.linkFlags.push(...INLINE_FLAGS.link);
    }
    store.state.objects.set(key, object);
    return object;
  }

  private async run(
    file: string,
    recipe: Recipe,
    variant: Variant,
    output: string,
    recipeDigest: string,
  ): Promise<ObjectFile | BuildError> {
    const { mirror, tools, ledger } = this.site;
    const relative = path.relative(recipe.cwd, mirror.pathOf(file));
    const source = variant.source ?? (/^[-@]/.test(relative) ? `./${relative}` : relative);
    const language = isHeader(file) ? ['-xc'] : file.endsWith('.s') ? ['-xassembler-with-cpp'] : [];
    const includes = this.projects.recipes.has(file) ? [] : this.catalogue.includeFlags(file);
    const [name, ...options] = recipe.command;
    const command: Recipe['command'] = [name, ...variant.flags, ...options, ...includes, ...language, '-c', source];
    const result = await tools.runCompiler([...command, '-o', output], recipe.cwd);
    if (result.failed) return new BuildError(this.site, { ...result, command });
    ledger.absorb();

    const isSystem = (this.#isSystem ??= systemSymbols((await tools.compiler(name)).libraryFolder));
    const symbols = readElf(output)?.symbols.filter(({ binding }) => binding !== 'local') ?? [];
    const imports = symbols
      .filter(({ state, binding }) => state === 'undefined' && binding !== 'weak')
      .map((symbol) => symbol.name);
    return {
      file,
      path: output,
      stamp: stampOf(statOf(output)),
      id: marksIn(fs.readFileSync(output))[0] ?? '',
      recipe: recipeDigest,
      exports: symbols.filter(({ state }) => state !== 'undefined').map((symbol) => symbol.name),
      imports: imports.filter((symbol) => !symbol.startsWith('__asan_')),
      missing: imports.filter((symbol) => !isSystem(symbol)),
      linkFlags: imports.some((symbol) => /^(_Z|__gxx_)/.test(symbol)) ? ['-lstdc++'] : [],
    };
  }
}
