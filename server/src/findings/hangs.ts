// Where a stopped run was hanging.
import { ACTIVITIES, type Activity, type Point, type Stop, type StoppedThread } from '../engine/types';
import type { KnownHangs } from '../engine/watchdog';
import type { Frame } from '../model';
import { compareText } from '../report/order';
import { sameLine } from '../report/story';
import { duration } from '../report/words';
import type { Places, Spot } from './places';
import type { DraftStep, Sighting } from './sighting';

interface ThreadPlace {
  activity: Activity;
  /** From the innermost function that the thread never left. */
  spots: Spot[];
  /** The lines of that function on which it was seen. */
  lines: number[];
}

const DOINGS: Record<Activity, string> = {
  running: 'is running',
  lock: 'waits for a lock',
  wait: 'waits',
  input: 'waits for input or a signal',
  sleep: 'sleeps',
  join: 'waits for another to end',
};

function commonest<T>(values: T[]): T[] {
  const countOf = (value: T): number => values.filter((other) => other === value).length;
  return values.toSorted((a, b) => countOf(b) - countOf(a)).slice(0, 1);
}

function placeOf({ activity, samples }: StoppedThread, places: Places): ThreadPlace[] {
  const telling = activity === 'sleep' ? commonest(samples) : samples;
  const stacks = telling.map((stack) => places.spots(stack).toReversed()).filter((spots) => spots.length > 0);
  const [first] = stacks;
  if (!first) return [];
  let depth = 0;
  const staysInOneCall = (spots: Spot[]): boolean =>
    sameLine(spots[depth]?.frame, first[depth]?.frame) &&
    spots[depth + 1] !== undefined &&
    spots[depth + 1]?.frame.function === first[depth + 1]?.frame.function;
  while (stacks.every(staysInOneCall)) depth++;
  const { file } = first[depth]!.frame;
  const lines = stacks.flatMap((spots) => (spots[depth]?.frame.file === file ? [spots[depth]!.frame.line] : []));
  return [{ activity, spots: first.slice(0, depth + 1).reverse(), lines }];
}

/** The likeliest culprit first. Ties go by place, since the order of threads is chance. */
function rankedPlaces(threads: StoppedThread[], places: Places): ThreadPlace[] {
  return threads
    .flatMap((thread) => placeOf(thread, places))
    .sort(
      (a, b) =>
        ACTIVITIES.indexOf(a.activity) - ACTIVITIES.indexOf(b.activity) ||
        compareText(a.spots[0]!.frame.file, b.spots[0]!.frame.file) ||
        a.lines[0]! - b.lines[0]!,
    );
}

function spans({ spots: [spot], lines }: ThreadPlace, { file, function: name, line }: Frame): boolean {
  const isWithin = Math.min(...lines) <= line && line <= Math.max(...lines);
  return isWithin && file === spot!.frame.file && name === spot!.frame.function;
}

const isAt = (known: ThreadPlace, { spots, lines }: ThreadPlace): boolean =>
  lines.some((line) => spans(known, { ...spots[0]!.frame, line }));

/** A few samples may all fall in a helper that the loop calls. */
const isBeneath = (known: ThreadPlace, { activity, spots }: ThreadPlace): boolean =>
  activity === 'running' && known.activity === activity && spots.slice(1).some(({ frame }) => spans(known, frame));

export class Hangs implements KnownHangs {
  private readonly known: ThreadPlace[] = [];
  /** By the failed call's stack and occurrence. */
  private readonly firstSpins = new Map<string, { run: string; places: ThreadPlace[] }>();

  constructor(private readonly places: Places) {}

  get isEmpty(): boolean {
    return this.known.length === 0;
  }

  includes(threads: StoppedThread[]): boolean {
    const [place] = rankedPlaces(threads, this.places);
    return place !== undefined && this.known.some((known) => isAt(known, place) || isBeneath(known, place));
  }

  /** Without spots if no thread was in the user's code. */
  describe(stop: Stop, point: Point | undefined): Pick<Sighting, 'spots' | 'aim' | 'what' | 'advice' | 'steps'> {
    const [culprit, ...others] = this.placesOf(stop, point);
    const steps = others.map(({ activity, spots }): DraftStep => ({
      role: 'thread',
      message: `Another thread ${DOINGS[activity]} here`,
      spots,
    }));
    const mayBeMeant = !point && (stop.reason === 'timeout' || culprit?.activity === 'input');
    return {
      spots: culprit?.spots ?? [],
      aim: culprit?.activity === 'running' ? { loop: culprit.lines } : 'call',
      what: whatOf(stop, culprit?.activity ?? 'wait'),
      advice: mayBeMeant ? 'if it is meant never to end, give its scenario "runSeconds" in ordeal.json' : undefined,
      steps,
    };
  }

  /** Sibling threads or processes that go round one slow loop are each caught somewhere else in it. */
  private placesOf({ reason, threads }: Stop, point: Point | undefined): ThreadPlace[] {
    const places = rankedPlaces(threads, this.places);
    const [own] = places;
    if (!own || reason !== 'timeout') return places;
    if (!this.includes(threads)) this.known.push(own);
    places[0] = this.known.find((known) => isBeneath(known, own) && !isAt(known, own)) ?? own;
    if (!point) return places;
    const key = `${point.site.stack.key} ${point.occurrence}`;
    const run = `${point.site.key} ${point.persistent}`;
    const first = this.firstSpins.get(key) ?? { run, places };
    this.firstSpins.set(key, first);
    return first.run === run ? places : first.places;
  }
}

function whatOf({ reason, limitMs, threads }: Stop, activity: Activity): string {
  if (reason === 'timeout')
    return `The program is still ${activity === 'running' ? 'running' : 'waiting'} here after ${duration(limitMs)}`;
  if (activity === 'lock') return 'The program waits for ever for a lock that nothing is left to release';
  return `The program waits here for ever${threads.length > 1 ? ', as do all its other threads and processes,' : ''}`;
}
