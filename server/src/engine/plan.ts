// Chooses the points to try, as the manual's "Coverage" says.
import type { Shard } from '../model';
import type { Point, Site } from './types';

/** The first three, those at powers of two, and the last. */
export function isEssential(occurrence: number, count: number): boolean {
  return occurrence <= 3 || occurrence === count || (occurrence & (occurrence - 1)) === 0;
}

function* essentialOccurrences(count: number): Generator<number> {
  for (let occurrence = 1; occurrence < count; occurrence = occurrence < 4 ? occurrence + 1 : occurrence * 2)
    yield occurrence;
  yield count;
}

export class Planner {
  /** Each thread and process has sites of its own. Of many that share a stack, not all are essential. */
  private readonly minor = new Set<Site>();

  constructor(
    private readonly sites: Site[],
    private readonly shard: Shard = { index: 1, count: 1 },
  ) {
    const alike = new Map<number, Site[]>();
    for (const site of sites) {
      if (!alike.has(site.stack.key)) alike.set(site.stack.key, []);
      alike.get(site.stack.key)!.push(site);
    }
    for (const group of alike.values()) {
      if (group.length <= 4) continue;
      // By key, since the order of threads differs from one machine to the next.
      group.sort((a, b) => a.key - b.key);
      group.forEach((site, index) => isEssential(index + 1, group.length) || this.minor.add(site));
    }
  }

  /** Each comes twice: failing once, and with the failure persisting. */
  essential(sites: Site[] = this.sites): Point[] {
    return sites.flatMap((site) => this.pointsOf(site));
  }

  /** The other points, a batch at a time. With `withEssential`, all of them. */
  *batches(size: number, withEssential: boolean): Generator<Point[]> {
    let batch: Point[] = [];
    for (const site of this.sites) {
      const isMajor = !this.minor.has(site);
      for (let occurrence = 1; occurrence <= site.count; occurrence++) {
        const essential = isMajor && isEssential(occurrence, site.count);
        if ((essential && !withEssential) || !this.isOurs(site, occurrence)) continue;
        batch.push({ site, occurrence, persistent: false });
        if (essential) batch.push({ site, occurrence, persistent: true });
        if (batch.length < size) continue;
        yield batch;
        batch = [];
      }
    }
    if (batch.length > 0) yield batch;
  }

  isEssential({ site, occurrence }: Point): boolean {
    return !this.minor.has(site) && isEssential(occurrence, site.count);
  }

  private pointsOf(site: Site): Point[] {
    if (this.minor.has(site)) return [];
    return [...essentialOccurrences(site.count)]
      .filter((occurrence) => this.isOurs(site, occurrence))
      .flatMap((occurrence) => [false, true].map((persistent) => ({ site, occurrence, persistent })));
  }

  private isOurs(site: Site, occurrence: number): boolean {
    const { index, count } = this.shard;
    return count === 1 || (site.key + occurrence) % count === index - 1;
  }
}
