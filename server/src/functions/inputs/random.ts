import { createHash } from 'node:crypto';

/** A repeatable stream of numbers (xorshift). Each name has its own, so that functions do not disturb each other. */
export class Random {
  private state: number;

  constructor(seed: number, name: string) {
    this.state = createHash('sha1').update(`${seed} ${name}`).digest().readInt32LE() || 1;
  }

  /** From 0 up to, but not including, `limit`. */
  below(limit: number): number {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return Math.floor(((this.state >>> 0) / 2 ** 32) * limit);
  }

  pick<T>(items: ArrayLike<T>): T {
    return items[this.below(items.length)]!;
  }
}
