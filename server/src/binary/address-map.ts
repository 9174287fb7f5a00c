/** `end` is exclusive. */
export interface AddressRange {
  start: number;
  end: number;
}

/** The last index in [from, to) whose key is at most `address`, for keys that ascend; `from - 1` if there is none. */
export function lastAtOrBefore(address: number, from: number, to: number, key: (index: number) => number): number {
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (key(middle) <= address) from = middle + 1;
    else to = middle;
  }
  return from - 1;
}

/** Finds which of several ranges holds an address. */
export class AddressMap<T extends AddressRange> {
  private readonly ranges: T[];

  constructor(ranges: T[]) {
    // Linkers move the code that they discard to address 0, where it would cover what is real.
    this.ranges = ranges.filter(({ start, end }) => start > 0 && end > start).sort((a, b) => a.start - b.start);
  }

  find(address: number): T | undefined {
    const { ranges } = this;
    const range = ranges[lastAtOrBefore(address, 0, ranges.length, (index) => ranges[index]!.start)];
    return range && address < range.end ? range : undefined;
  }
}
