// Joins sightings into one finding for each kind and location, and hands findings on as they appear or change.
import type { Finding, Frame, Location, Step, Trigger } from '../model';
import { compareFindings } from '../report/order';
import { SEVERITY_RANK } from '../report/verdict';
import type { Sources } from '../source/sources';
import { idOf } from './identity';
import type { Spot } from './places';
import type { Sighting } from './sighting';
import { causeOf } from './wording';

interface Entry {
  id: string;
  location: Location;
  /** The sighting that tells the story. */
  best: Sighting;
  output?: string;
  needsFailure: boolean;
  triggers: Map<string, { trigger: Trigger; order: number; origin: Sighting['origin'] }>;
  scenarios: Set<string>;
  finding?: Finding;
}

/** Larger is better. It depends on no timing, so that every strategy and every number of lanes tells the same story. */
function rankOf({ severity, trigger, lost, preference = [], origin: { run } }: Sighting): number[] {
  const { site, occurrence = 0, persistent } = run.point ?? {};
  const amount = [lost?.blocks ?? 0, lost?.bytes ?? 0];
  const earliness = [-(site?.order ?? 0), -occurrence];
  return [SEVERITY_RANK[severity], trigger ? 0 : 1, persistent ? 0 : 1, ...amount, ...earliness, ...preference];
}

function isBetter(sighting: Sighting, than: Sighting): boolean {
  const other = rankOf(than);
  return (
    (rankOf(sighting)
      .map((value, at) => value - other[at]!)
      .find(Boolean) ?? 0) > 0
  );
}

function messageOf({ what, trigger, advice, origin: { run } }: Sighting): string {
  const told =
    trigger && run.point ? `${what} ${causeOf(trigger, run.point.site.call.family)}` : what.replace(/,$/, '');
  return advice ? `${told}; ${advice}` : told;
}

export class Collector {
  /** Undefined where the user has said not to report. */
  private readonly entries = new Map<string, Entry | undefined>();
  private readonly waiting: Sighting[] = [];
  private work: Promise<void> = Promise.resolve();

  constructor(
    private readonly sources: Sources,
    private readonly isExcluded: (file: string) => boolean,
    private readonly onFinding?: (finding: Finding) => void,
  ) {}

  add(sightings: Sighting[]): void {
    if (sightings.length === 0) return;
    if (this.waiting.length === 0) this.work = this.work.then(() => this.takeWaiting());
    // A failure is thrown again by `findings`.
    this.work.catch(() => {});
    for (const sighting of sightings) this.waiting.push(sighting);
  }

  async findings(): Promise<Finding[]> {
    await this.work;
    return [...this.entries.values()].flatMap((entry) => entry?.finding ?? []).sort(compareFindings);
  }

  /** The run that tells the story, or else one with a failed call that is wanted. */
  originOf(id: string, isWanted: (trigger: Trigger) => boolean): Sighting['origin'] | undefined {
    const entry = [...this.entries.values()].find((one) => one?.id === id);
    if (!entry?.best.trigger || isWanted(entry.best.trigger)) return entry?.best.origin;
    return ([...entry.triggers.values()].find(({ trigger }) => isWanted(trigger)) ?? entry.best).origin;
  }

  private async takeWaiting(): Promise<void> {
    const changed = new Set<Entry>();
    for (const sighting of this.waiting.splice(0)) {
      const entry = await this.join(sighting);
      if (entry) changed.add(entry);
    }
    for (const entry of changed) {
      entry.finding = await this.findingOf(entry);
      this.onFinding?.(entry.finding);
    }
  }

  private async join(sighting: Sighting): Promise<Entry | undefined> {
    const { location, frame } = await this.locate(sighting);
    const key = `${sighting.kind} ${location.line || frame.function} ${location.file}`;
    if (!this.entries.has(key)) this.entries.set(key, await this.open(sighting, location, frame));
    const entry = this.entries.get(key);
    if (!entry) return undefined;
    const { trigger, scenario, origin } = sighting;
    const output = [origin.run.end?.stdout, origin.run.end?.stderr].join('') || undefined;
    if (isBetter(sighting, entry.best))
      Object.assign(entry, { best: sighting, location, output: output ?? entry.output });
    entry.output ??= output;
    entry.scenarios.add(scenario);
    entry.needsFailure &&= trigger !== undefined;
    if (trigger) {
      const name = JSON.stringify([trigger.call, trigger.stack]);
      // A call that is enough when it fails once is not listed as persistent too.
      if (!entry.triggers.has(name) || !trigger.persistent)
        entry.triggers.set(name, { trigger, origin, order: origin.run.point?.site.order ?? 0 });
    }
    return entry;
  }

  private async open(best: Sighting, location: Location, frame: Frame): Promise<Entry | undefined> {
    const source = location.line ? this.sources.get(location.file) : undefined;
    if (this.isExcluded(location.file) || (await source?.isIgnored(best.kind, location.line))) return undefined;
    const id = await idOf(best.kind, { ...frame, line: location.line }, source);
    return { id, location, best, needsFailure: true, triggers: new Map(), scenarios: new Set() };
  }

  private async locate({ spots, aim }: Sighting): Promise<{ location: Location; frame: Frame }> {
    const [first] = spots as [Spot];
    if (typeof aim === 'string') return { location: await this.expression(first, aim), frame: first.frame };
    for (const { frame } of spots.filter(({ frame }) => frame.line > 0)) {
      const location = await this.sources.get(frame.file)?.loopAround(frame === first.frame ? aim.loop : [frame.line]);
      if (location) return { location, frame };
    }
    const frame = { ...first.frame, line: Math.min(...aim.loop) };
    // Clang may give a loop's first instructions the line of the statement before it.
    const loop = await this.sources.get(frame.file)?.loopAround(aim.loop.filter((line) => line > frame.line));
    // Else a loop made of goto: its first line is the same in every run.
    return { location: loop ?? { file: frame.file, line: frame.line }, frame };
  }

  private async expression({ frame: { file, line }, byteColumn }: Spot, aim: 'call' | 'access'): Promise<Location> {
    const source = line ? this.sources.get(file) : undefined;
    return (await source?.expressionAt(line, byteColumn, aim)) ?? { file, line };
  }

  private async findingOf({ id, location, best, output, needsFailure, triggers, scenarios }: Entry): Promise<Finding> {
    const related: Step[] = [];
    for (const { role, message, spots } of best.steps) {
      const place = await this.expression(spots[0]!, role === 'used' || role === 'kept' ? 'access' : 'call');
      related.push({ role, message, location: place, stack: spots.map(({ frame }) => frame) });
    }
    const ordered = [...triggers.values()].sort((a, b) => a.order - b.order).map(({ trigger }) => trigger);
    return {
      id,
      kind: best.kind,
      severity: best.severity,
      message: messageOf(best),
      location,
      stack: best.stack ?? best.spots.map(({ frame }) => frame),
      triggers: needsFailure ? ordered : [],
      related,
      scenarios: [...scenarios],
      ...(best.lost && { blocks: best.lost.blocks }),
      ...(output && { output }),
      ...(best.suggestion && { suggestion: best.suggestion }),
    };
  }
}
