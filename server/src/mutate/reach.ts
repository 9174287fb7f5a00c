// Finds the sites that no run reaches, many at a time, so that their mutants need not be run.
import type { Finding } from '../model';
import { isIncomplete } from '../report/verdict';
import type { Lines, Site } from './sites';
import type { Planting, Trials } from './trials';

/** A read just before a local array, once in each process. It is reported on its line, and the run goes on. */
const PROBE =
  '__extension__({ static int ordeal_seen; volatile char ordeal_probe[1] = {0}; ' +
  'if (!ordeal_seen) { ordeal_seen = 1; (void)ordeal_probe[-ordeal_seen]; } })';
const PROBE_KIND = 'underrun';
const UNCOMPILABLE = '(void)sizeof(char[-1])';

function keysOf({ file, fromLine, toLine }: Lines): string[] {
  return Array.from({ length: toLine - fromLine + 1 }, (_, index) => `${fromLine + index} ${file}`);
}

function probedLine({ kind, location }: Finding): string {
  return kind === PROBE_KIND ? `${location.line} ${location.file}` : '';
}

/** Groups in which no two sites share a line. */
function layersOf(sites: Site[]): Site[][] {
  const layers: { sites: Site[]; taken: Set<string> }[] = [];
  for (const site of sites) {
    const keys = keysOf(site.lines);
    let layer = layers.find(({ taken }) => !keys.some((key) => taken.has(key)));
    if (!layer) layers.push((layer = { sites: [], taken: new Set() }));
    layer.sites.push(site);
    for (const key of keys) layer.taken.add(key);
  }
  return layers.map((layer) => layer.sites);
}

function halves<T>(items: T[]): T[][] {
  return [items.slice(0, items.length >> 1), items.slice(items.length >> 1)];
}

const probed = (site: Site, expression: string): Planting => ({ source: site.source, edits: site.probe(expression) });

/** Only a whole run in which no probe fires proves anything: a report may leave one finding out for another. */
async function unreachedIn(layer: Site[], trials: Trials): Promise<Site[]> {
  if (layer.length === 0) return [];
  const siteAt = new Map(layer.flatMap((site) => keysOf(site.lines).map((key) => [key, site] as const)));
  const silent = new Set(layer);
  const isLast = (finding: Finding): boolean => silent.delete(siteAt.get(probedLine(finding))!) && silent.size === 0;
  const trial = await trials.run(
    layer.map((site) => probed(site, PROBE)),
    [],
    isLast,
  );
  trials.signal?.throwIfAborted();
  trial.findings.forEach(isLast);
  if (silent.size < layer.length) return unreachedIn([...silent], trials);
  if (trials.hasRun(trial)) return isIncomplete(trial.report) ? [] : layer;
  if (layer.length === 1) return [];
  const unreached = [];
  for (const half of halves(layer)) unreached.push(...(await unreachedIn(half, trials)));
  return unreached;
}

/** A site that cannot be probed counts as reached, so its mutant is run. */
export async function findUnreached(sites: Site[], trials: Trials): Promise<Site[]> {
  const unreached = [];
  const open = [];
  for (const site of sites) {
    const { ignores } = await site.source.annotations();
    const { fromLine, toLine } = site.lines;
    if (!ignores.some(({ kind, line }) => kind === PROBE_KIND && line >= fromLine && line <= toLine)) open.push(site);
  }
  for (const layer of layersOf(open)) unreached.push(...(await unreachedIn(layer, trials)));
  return unreached;
}

async function uncompilableIn(layer: Site[], trials: Trials): Promise<Site[]> {
  if (await trials.compiles(layer)) return [];
  if (layer.length === 1) return layer;
  const invalid = [];
  for (const half of halves(layer)) invalid.push(...(await uncompilableIn(half, trials)));
  return invalid;
}

/** Those of the unreached sites that the preprocessor leaves out, or whose mutants do not compile. */
export async function findInvalid(sites: Site[], unreached: Set<Site>, trials: Trials): Promise<Site[]> {
  const isCompiled = new Map(sites.filter((site) => !unreached.has(site)).map(({ branch }) => [branch, true]));
  for (const site of unreached)
    if (!isCompiled.has(site.branch))
      isCompiled.set(site.branch, !(await trials.compiles([probed(site, UNCOMPILABLE)])));
  const invalid = [...unreached].filter(({ branch }) => !isCompiled.get(branch));
  for (const layer of layersOf([...unreached].filter(({ branch }) => isCompiled.get(branch))))
    invalid.push(...(await uncompilableIn(layer, trials)));
  return invalid;
}
