import type { Plan } from '../planning/plan';
import { elementSizeOf, plainContents, withoutRange, type Input } from './input';

const MAX_ATTEMPTS = 160;
/** Longer contents are not made plain one element at a time: a message would not show them anyway. */
const MAX_ELEMENTS_TO_SIMPLIFY = 24;

class Shrinker {
  private attempts = 0;

  constructor(
    private readonly plan: Plan,
    public best: Input,
    private readonly stillFails: (input: Input) => Promise<boolean>,
  ) {}

  private async attempt(input: Input): Promise<boolean> {
    const fails = this.attempts++ < MAX_ATTEMPTS && (await this.stillFails(input));
    if (fails) this.best = input;
    return fails;
  }

  /** Cuts ever shorter pieces off the end and the start, and then single elements out of the middle. */
  async shorten(dimension: number): Promise<void> {
    const size = (): number => this.best.sizes[dimension] ?? 0;
    const spare = (): number => size() - (this.plan.dimensions[dimension]?.min ?? 0);
    const cut = (from: number, count: number): Promise<boolean> =>
      this.attempt(withoutRange(this.plan, this.best, dimension, from, from + count));
    if (spare() === 0 || (await cut(size() - spare(), spare()))) return;
    for (let count = 2 ** Math.floor(Math.log2(spare())); count >= 1; count /= 2) {
      while (count <= spare() && ((await cut(size() - count, count)) || (await cut(0, count))));
    }
    for (let at = size() - 2; at > 0 && size() <= MAX_ELEMENTS_TO_SIMPLIFY && spare() > 0; at--) await cut(at, 1);
  }

  async simplify(index: number): Promise<void> {
    const role = this.plan.roles[index]!;
    const isChosen = role.kind === 'integer' || role.kind === 'position' || role.kind === 'float';
    if (isChosen && this.best.choices[index])
      await this.attempt({ ...this.best, choices: this.best.choices.with(index, 0) });
    const { length } = this.best.contents[index]!;
    const plain = plainContents(role, length);
    const makePlain = async (from: number, to: number): Promise<boolean> => {
      const contents = Buffer.from(this.best.contents[index]!);
      plain.copy(contents, from, from, to);
      if (contents.equals(this.best.contents[index]!)) return true;
      return this.attempt({ ...this.best, contents: this.best.contents.with(index, contents) });
    };
    const step = elementSizeOf(role);
    if ((await makePlain(0, length)) || length > MAX_ELEMENTS_TO_SIMPLIFY * step) return;
    for (let at = 0; at < length; at += step) await makePlain(at, at + step);
  }
}

/** A small, plain input that fails as `input` does. */
export async function shrink(plan: Plan, input: Input, stillFails: (input: Input) => Promise<boolean>): Promise<Input> {
  const shrinker = new Shrinker(plan, input, stillFails);
  for (const dimension of plan.dimensions.keys()) await shrinker.shorten(dimension);
  for (const index of plan.roles.keys()) await shrinker.simplify(index);
  return shrinker.best;
}
