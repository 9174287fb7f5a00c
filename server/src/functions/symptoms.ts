// Sorts what many calls showed into the few things that are wrong.
import { isBadAccess } from '../engine/examiner';
import type { Fault, FaultKind } from '../engine/types';
import type { Holders } from '../findings/holders';
import type { Places } from '../findings/places';
import type { Result } from './caller';
import { bytesOf, type Trial } from './encode';

/** A function may well keep blocks for its next call. */
const HARMLESS: FaultKind[] = ['unfreed', 'fd-closed', 'own-malloc', 'not-called', 'kept'];
/** A call with only these has done its work. */
const MILD: FaultKind[] = ['leak', 'fd-left-open', 'stash', 'unwritten-read'];

export interface Symptom {
  key: string;
  /** As the first of the results has it. */
  fault: Fault;
  /** Those that show it, with the smallest input first. */
  results: Result[];
}

export const weightOf = ({ input }: Trial): number => input.sizes.reduce((sum, size) => sum + size, bytesOf(input));

/** About `count` of the items, evenly apart, with the last among them. */
export function spread<T>(items: T[], count: number): T[] {
  const step = Math.ceil(items.length / count);
  return items.filter((_, index) => (items.length - 1 - index) % step === 0);
}

/** Once a run has left a buffer on one side, where else it goes there is the same bug. So is a table that it misses. */
function isEchoOf(earlier: Fault, fault: Fault): boolean {
  if (!isBadAccess(earlier) || !isBadAccess(fault) || earlier.region === 'stack') return false;
  const isSameSide =
    fault.region === earlier.region && fault.kind === earlier.kind && fault.returns === earlier.returns;
  return fault.region === 'global' || (fault.region === 'borrowed' && isSameSide);
}

/** With nothing failing, a descriptor that stays open may be the caller's now. */
const isHarmless = ({ kind, lastFailedStack }: Fault): boolean =>
  HARMLESS.includes(kind) || (kind === 'fd-left-open' && !lastFailedStack);

/** The faults that count. */
export function faultsOf({ faults }: Pick<Result, 'faults'>): Fault[] {
  return faults.filter(
    (fault, index) => !isHarmless(fault) && !faults.slice(0, index).some((earlier) => isEchoOf(earlier, fault)),
  );
}

export const passes = (result: Result): boolean =>
  !result.stop && faultsOf(result).every(({ kind }) => MILD.includes(kind));

export class Symptoms {
  constructor(
    private readonly places: Places,
    private readonly holders: Holders,
  ) {}

  /** The same for every layout and size that shows one bug. */
  keyOf(fault: Fault): string {
    const { kind, region, returns, stack, blockStack, count } = fault;
    if (kind === 'stash') return `stash ${returns} ${this.holders.variableOf(count)} ${blockStack?.key}`;
    const isAboutOrigin = kind === 'leak' || kind === 'fd-left-open' || fault.isDamage;
    const [spot] = isAboutOrigin ? this.places.holderSpots(blockStack, returns) : this.places.spots(stack);
    return `${kind} ${region === 'borrowed' && returns} ${spot?.frame.line} ${spot?.frame.file}`;
  }

  shows(result: Result | undefined, key: string): boolean {
    return result !== undefined && faultsOf(result).some((fault) => this.keyOf(fault) === key);
  }

  among(results: Result[]): Symptom[] {
    const byKey = new Map<string, Symptom>();
    const faulty = results.filter(({ faults }) => faults.length > 0);
    for (const result of faulty.sort((a, b) => weightOf(a.trial) - weightOf(b.trial))) {
      for (const fault of faultsOf(result)) {
        const key = this.keyOf(fault);
        const symptom = byKey.get(key) ?? { key, fault, results: [] };
        if (symptom.results.at(-1) !== result) symptom.results.push(result);
        byKey.set(key, symptom);
      }
    }
    return [...byKey.values()];
  }
}
