import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { join } from 'shlex';
import { asset } from '../assets';
import type { Config } from '../config/config';
import { type Confinement, runConfined } from '../confine/launcher';
import type { Denial } from '../model';
import { UserError } from '../user-error';
import {
  type Compiler,
  compilerNames,
  defaultCompiler,
  describeCompiler,
  findDefaultCompiler,
  findTool,
  namedCompiler,
} from './compilers';
import { digest, remove, stampOf, statOf } from './files';
import { fenceObject } from './fence';
import { compilerPlan, MARK_HEADER } from './flags';
import type { Mirror } from './mirror';
import type { Store } from './state';

export interface ToolResult {
  command: string[];
  cwd: string;
  failed: boolean;
  output: string;
  denied: Denial[];
}

const FLAG_VARIABLES = ['CFLAGS', 'CPPFLAGS', 'CXXFLAGS', 'LDFLAGS', 'LDLIBS', 'LIBS'];
const SEARCH_VARIABLES = ['CPATH', 'C_INCLUDE_PATH', 'LIBRARY_PATH', 'PKG_CONFIG_PATH', 'CMAKE_PREFIX_PATH'];
/** Cancels Make's rules for RCS and SCCS. Trying them on every file is half the work of a build with little to do. */
const NO_CHECKOUT_RULES = ['%,v', 'RCS/%,v', 'RCS/%', 's.%', 'SCCS/s.%'].map((from) => `--eval=%::${from}`).join(' ');
const PATH_OPTION = /^(-I|-L|-isystem|-iquote|-idirafter|)([^-].*)$/;

/** Runs build tools confined, with stand-ins for the compilers first on their PATH. */
export class Toolbox {
  /** Writable by builds: loose products, temporary files and the stand-ins' records. */
  readonly out: string;
  readonly records: string;
  /** Objects of commands that compile several files, each named by its compilation's id. */
  readonly objects: string;
  readonly #bin: string;
  /** Not needed for a prebuilt program, so its absence is no error until a compiler is asked for. */
  readonly #default = findDefaultCompiler();
  readonly #cxx = namedCompiler('CXX');
  readonly #limit = pLimit(os.availableParallelism());
  readonly #running = new Set<Promise<unknown>>();
  readonly #readying = new Map<string, Promise<Compiler>>();

  constructor(
    slotFolder: string,
    private readonly store: Store,
    private readonly mirror: Mirror,
    private readonly config: Config,
    private readonly unconfined: boolean,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.out = path.join(slotFolder, 'out');
    this.records = path.join(this.out, 'records');
    this.objects = path.join(this.out, 'objects');
    this.#bin = path.join(slotFolder, 'bin');
  }

  /** The name of the compiler for loose files, and the flags that `$CC` gives it. */
  get defaultCommand(): [string, ...string[]] {
    return [path.basename(this.#default?.path ?? 'cc'), ...(this.#default?.flags ?? [])];
  }

  /** Changes when anything does that could change every object. */
  signature(): string {
    const { build, cflags, ldflags, pools } = this.config;
    const sample: Compiler = { path: '', stamp: '', family: 'gcc', version: Infinity, libraryFolder: '' };
    return digest(
      [this.#default, this.#cxx, build, cflags, ldflags, pools, stampOf(statOf(asset('ordeal-cc')))],
      [...FLAG_VARIABLES, ...SEARCH_VARIABLES].map((name) => process.env[name]),
      compilerPlan(sample, this.store.state.remedies, MARK_HEADER),
      compilerPlan({ ...sample, family: 'clang' }, [], ''),
    );
  }

  hasCompilerChanged(): boolean {
    return [...this.store.state.compilers].some(([name, known]) => {
      const now = this.realCompiler(name);
      return now !== known.path || stampOf(statOf(known.path)) !== known.stamp;
    });
  }

  reset(): void {
    this.#readying.clear();
    for (const folder of [this.out, this.#bin]) remove(folder);
    for (const folder of [this.records, this.objects, path.join(this.out, 'tmp'), this.#bin])
      fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(this.markHeader, MARK_HEADER);
    this.install('strip', {});
  }

  /** The compiler behind a name, with its stand-in ready. */
  async compiler(name: string): Promise<Compiler> {
    const known = this.store.state.compilers.get(name);
    if (known) return known;
    let job = this.#readying.get(name);
    if (!job) this.#readying.set(name, (job = this.track(this.standInFor(name))));
    return job;
  }

  private async standInFor(name: string): Promise<Compiler> {
    const compiler = await describeCompiler(this.realCompiler(name) ?? defaultCompiler().path);
    if (compiler.refusal) throw new UserError(compiler.refusal);
    const fence = path.join(this.#bin, `${name}.fence.o`);
    fs.writeFileSync(fence, await fenceObject(compiler));
    this.install(name, {
      ...compilerPlan(compiler, this.store.state.remedies, this.markHeader),
      linkFirst: [fence],
      searchPath: [process.env.PATH ?? ''],
      records: [this.records],
      objects: [this.objects],
      userCompile: this.anchored(this.config.cflags),
      userLink: this.anchored(this.config.ldflags),
    });
    this.store.state.compilers.set(name, compiler);
    this.store.touch();
    return compiler;
  }

  /** Readies a stand-in for every usable compiler that a build might call. */
  async standInForAll(): Promise<void> {
    await this.compiler(this.defaultCommand[0]);
    const names = [...compilerNames(), ...(this.#cxx ? [path.basename(this.#cxx.path)] : [])];
    for (const result of await Promise.allSettled(names.map((name) => this.compiler(name))))
      if (result.status === 'rejected' && !(result.reason instanceof UserError)) throw result.reason;
  }

  async runCompiler([name, ...args]: [string, ...string[]], cwd: string): Promise<ToolResult> {
    await this.compiler(name);
    return { ...(await this.run([path.join(this.#bin, name), ...args], cwd)), command: [name, ...args] };
  }

  run(command: [string, ...string[]], cwd: string): Promise<ToolResult> {
    return this.track(this.#limit(() => this.runNow(command, cwd)));
  }

  /** Waits for the tools that are running, and for those that their ends set off. */
  async settle(): Promise<void> {
    while (this.#running.size > 0) {
      await Promise.allSettled(this.#running);
      await setImmediate();
    }
  }

  private track<T>(work: Promise<T>): Promise<T> {
    this.#running.add(work);
    return work.finally(() => this.#running.delete(work));
  }

  private async runNow(command: [string, ...string[]], cwd: string): Promise<ToolResult> {
    this.signal?.throwIfAborted();
    const { allow } = this.config;
    const writable = [...this.mirror.roots.map((root) => this.mirror.pathOf(root)), this.out, ...allow.paths];
    const confinement: Confinement = { writable, network: allow.network, unconfined: this.unconfined };
    const [tool, ...args] = command;
    const result = await runConfined(confinement, tool, args, { cwd, env: this.environment(cwd), signal: this.signal });
    this.signal?.throwIfAborted();
    return { command, cwd, failed: result.exitCode !== 0, output: result.output, denied: result.report.denied };
  }

  /** Makes the paths in flags, which are relative to a folder of the workspace, work from anywhere. */
  anchored(flags: string[], folder = this.mirror.original): string[] {
    return flags.map((flag, index) => {
      const [, option, file] = PATH_OPTION.exec(flag) ?? [];
      const absolute = file && !/^-[DUlx]$/.test(flags[index - 1] ?? '') && path.resolve(folder, file);
      if (!absolute || !statOf(absolute)) return flag;
      // The user's own build folders and libraries are not mirrored.
      const source = this.mirror.sourcePath(absolute) ?? '..';
      const kind = source === '' ? 'folder' : this.mirror.entries.get(source)?.kind;
      return option + (kind === 'folder' || kind === 'copy' ? this.mirror.pathOf(source) : absolute);
    });
  }

  private get markHeader(): string {
    return path.join(this.#bin, 'ordeal-mark.h');
  }

  /** A build that asks for a compiler that is not installed gets the default one. */
  private realCompiler(name: string): string | undefined {
    if (!this.#default) return undefined;
    const named = [this.#default, this.#cxx].find((compiler) => compiler && path.basename(compiler.path) === name);
    return named?.path ?? findTool(name) ?? this.#default.path;
  }

  private install(name: string, plan: Record<string, string[]>): void {
    const standIn = path.join(this.#bin, name);
    const pairs = Object.entries(plan).flatMap(([field, words]) => words.map((word) => `${field}\0${word}\0`));
    fs.writeFileSync(`${standIn}.plan`, pairs.join(''));
    remove(standIn);
    fs.symlinkSync(asset('ordeal-cc'), standIn);
  }

  private environment(cwd: string): Record<string, string | undefined> {
    const redirected = [...FLAG_VARIABLES, ...SEARCH_VARIABLES].map((name) => {
      const value = process.env[name];
      return [name, value && this.mirror.redirect(value)] as const;
    });
    return {
      ...Object.fromEntries(redirected),
      PATH: `${this.#bin}:${process.env.PATH ?? ''}`,
      PWD: cwd,
      TMPDIR: path.join(this.out, 'tmp'),
      CC: process.env.CC ? join(this.defaultCommand) : undefined,
      CXX: this.#cxx && join([path.basename(this.#cxx.path), ...this.#cxx.flags]),
      // Messages are parsed, so they must be in English.
      LC_ALL: 'C.UTF-8',
      LANGUAGE: undefined,
      CCACHE_DISABLE: '1',
      // Ordeal may itself have been started by make.
      MAKEFLAGS: undefined,
      GNUMAKEFLAGS: NO_CHECKOUT_RULES,
      MFLAGS: undefined,
      MAKELEVEL: undefined,
    };
  }
}
