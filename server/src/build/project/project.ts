import { UserError } from '../../user-error';
import { findTool } from '../compilers';
import { BuildError, parseComplaints } from '../diagnostics';
import { digest, isC, isHeader, isLinkable, isWithin, remove, statOf, stem } from '../files';
import type { Site } from '../site';
import type { ToolResult } from '../toolbox';
import { mentionedVariables } from './changes';
import {
  areProductsIntact,
  removeLeftOutMembers,
  removeStaleProducts,
  removeUnfinished,
  scanProducts,
} from './products';
import type { Command, Manner, System } from './systems';
import type { TestRun } from './tests';
import { annexNamedProjects, widenToDenied } from './widen';

export interface ProjectMemory {
  root: string;
  /** A digest of the set-up commands, once they have run. */
  setUp?: string;
  /** Built without error, and nothing has changed since. */
  isCurrent: boolean;
  /** It failed or compiled nothing, and something else served. */
  isSetAside: boolean;
  /** When a build began that has not ended. */
  startedAt?: number;
  isSerial: boolean;
  /** The user's own binaries that it has no rule for. */
  borrowed: string[];
  tests?: TestRun[];
  /** The environment variables that its build files mention, as they were when it was set up. */
  environment?: Record<string, string | undefined>;
}

/** Hand-written Makefiles often race with -j. Below this many files the gain is not worth the risk. */
const PARALLEL_FROM = 100;
/** The kernel stamps files by a clock that lags a little. */
const CLOCK_LAG_MS = 20;

export const hasCompileError = ({ output }: ToolResult): boolean =>
  parseComplaints(output).some(({ tool }) => tool === 'compiler');

/** Thrown when a build must be tried again in a mirror that is laid out anew. */
export class StartOver extends Error {}

/** One build system at work in the mirror. */
export class Project {
  #failures: { cwd: string; words: string[] }[] = [];

  constructor(
    private readonly site: Site,
    readonly system: System,
    /** Whether an error in this source leaves nothing that the request could run. */
    private readonly isVital: (file: string) => boolean,
  ) {}

  get key(): string {
    const { file, goal } = this.system;
    return goal ? `${file} ${goal}` : file;
  }

  get memory(): ProjectMemory {
    const { projects } = this.site.store.state;
    const fresh = { root: this.system.root, isCurrent: false, isSetAside: false, isSerial: false, borrowed: [] };
    const memory = projects.get(this.key) ?? fresh;
    projects.set(this.key, memory);
    return memory;
  }

  /** Brings its products up to date, as far as they can be. Returns the error if that was not all the way. */
  async build(): Promise<UserError | undefined> {
    const { site, system, memory } = this;
    const setUp = digest(system.setUp);
    const environment = Object.entries((memory.environment ??= mentionedVariables(site)));
    if (memory.setUp !== undefined && memory.setUp !== setUp) throw new StartOver();
    if (environment.some(([name, value]) => process.env[name] !== value)) throw new StartOver();
    if (memory.isCurrent && !areProductsIntact(site)) throw new StartOver();
    if (memory.isCurrent) return undefined;
    if (memory.setUp === undefined && annexNamedProjects(site)) throw new StartOver();

    const missing = [...system.setUp, system.build({})]
      .map(([tool]) => tool)
      .find((tool) => !tool.includes('/') && !findTool(tool));
    if (missing)
      return new UserError(
        `${system.file} needs ${missing}, which is not installed. Install it, or set "build" in ordeal.json.`,
      );
    const borrowed = new Set([...site.store.state.projects.values()].flatMap((project) => project.borrowed));
    site.mirror.recall((file) => !borrowed.has(file));
    site.mirror.lend((file) => borrowed.has(file));
    if (memory.startedAt !== undefined) removeUnfinished(site, memory.startedAt);

    if (memory.setUp === undefined) {
      await site.tools.standInForAll();
      if (system.buildFolder) remove(system.buildFolder);
      for (const command of system.setUp) {
        const result = await this.run(command);
        if (result.failed) return this.error(result);
      }
      memory.setUp = setUp;
    }
    const result = await this.buildPatiently();
    if (result.failed) return this.error(result);
    site.ledger.retain(
      this.key,
      [...site.store.state.products.values()].flatMap(({ marks }) => marks),
    );
    memory.tests ??= await system.tests?.();
    memory.isCurrent = true;
    site.store.touch();
    return undefined;
  }

  private async buildPatiently(): Promise<ToolResult> {
    const { site, system, memory } = this;
    const differ = (a: Manner, b: Manner): boolean => digest(system.build(a)) !== digest(system.build(b));
    const isParallel = system.isParallelSafe ?? (!memory.isSerial && site.mirror.files(isC).length >= PARALLEL_FROM);
    let result = await this.buildUntilFresh({ isParallel });
    if (result.failed && widenToDenied(site, result)) throw new StartOver();
    if (!result.failed || this.isHopeless(result)) return result;

    const mayHaveRaced = isParallel && !system.isParallelSafe && differ({ isParallel }, {});
    if (mayHaveRaced) {
      result = await this.buildUntilFresh({});
      memory.isSerial = !result.failed;
      if (!result.failed || this.isHopeless(result)) return result;
    }
    const patiently = { isParallel: system.isParallelSafe, keepsGoing: true };
    if (differ({ keepsGoing: true }, {})) result = await this.buildUntilFresh(patiently);
    if (!result.failed || hasCompileError(result)) return result;

    // The build has made all that it can. What it still lacks may be a library that came without its source.
    const stems = new Set(site.mirror.files(isC).map(stem));
    const lent = site.mirror.lend((file) =>
      isLinkable(file)
        ? !(file.endsWith('.o') && stems.has(stem(file)))
        : new RegExp(`\\b${stem(file).replace(/\W/g, '\\$&')}: (not found|No such file)`).test(result.output),
    );
    if (lent.length === 0) return result;
    result = await this.buildUntilFresh(patiently);
    if (!result.failed) memory.borrowed.push(...lent);
    return result;
  }

  /** Going on after an error in a header would only repeat it for each file that includes it. */
  private isHopeless(result: ToolResult): boolean {
    const { problems } = this.error(result).failure;
    const isFinal = (file: string): boolean => isHeader(file) || this.isVital(file);
    return hasCompileError(result) && problems.some(({ location }) => location && isFinal(location.file));
  }

  private async buildUntilFresh(manner: Manner): Promise<ToolResult> {
    const { site, system } = this;
    const removed = removeStaleProducts(site);
    const known = site.ledger.ofProject(this.key);
    let result = await this.run(system.build(manner));
    // The build may have generated a header anew, and not known all that includes it.
    if (known.some((id) => !site.ledger.get(id)) && (removeStaleProducts(site).length > 0 || result.failed))
      result = await this.run(system.build(manner));
    if (removeLeftOutMembers(site) && !hasCompileError(result)) result = await this.run(system.build(manner));
    // A build that goes by stamp files does not notice that a product is gone.
    const isOwn = (file: string): boolean => isWithin(system.root, file) && !file.endsWith('.o');
    const isAlone = site.store.state.projects.size === 1;
    if (!result.failed && isAlone && removed.some((file) => isOwn(file) && !statOf(site.mirror.pathOf(file))))
      throw new StartOver();
    return result;
  }

  private async run(command: Command): Promise<ToolResult> {
    const { site, memory } = this;
    memory.startedAt = Date.now() - CLOCK_LAG_MS;
    site.store.touch();
    site.store.save();
    try {
      const result = await site.tools.run(command, site.mirror.pathOf(this.system.root));
      memory.startedAt = undefined;
      return result;
    } finally {
      site.sweep();
      site.ledger.absorb(this.key);
      this.#failures = site.ledger.takeFailures();
      scanProducts(site);
    }
  }

  private error(result: ToolResult): BuildError {
    return new BuildError(this.site, result, this.#failures);
  }
}
