import { LARGEST_SIZE, type Plan, type Role } from '../planning/plan';
import { conditionsOf } from '../reading/subjects';
import {
  contentLength,
  dimensionsOf,
  elementSizeOf,
  LAYOUTS,
  numberFor,
  writeElement,
  type Input,
  type Layout,
} from './input';
import { Random } from './random';

const ESSENTIAL_SIZES = [0, 1, 2, 16, 17, 4095, 4096];
const COMMON_SIZES = [20, 24, 32, 48, 64, 128, 256, 512, 1024];
const INPUTS_PER_FUNCTION = 200;
const MIN_RANDOM_INPUTS = 100;
/** Every size up to this one is tried, so that a suggested precondition has the right bound. */
const LAST_SMALL_SIZE = 18;
const MAX_LITERAL_SIZES = 24;
const MAX_CHARACTERS = 48;
/** Longer contents repeat after this many elements, which makes them cheap. */
const PERIOD = 251;

const LETTERS = Buffer.from('abcdefghijklmnopqrstuvwxyz');
const DIGITS = Buffer.from('0123456789');
const PALETTES = [
  LETTERS,
  DIGITS,
  Buffer.from('ab cd,E.F/1-2\t\n'),
  Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)),
  Buffer.from([0, 1, 2, 3, 0x7f, 0x80, 0xff]),
];

const holdsBytes = (role: Role): boolean =>
  role.kind === 'buffer' ? role.element.kind === 'text' || role.element.kind === 'byte' : dimensionsOf(role).length > 0;

class Generator {
  private readonly random: Random;

  constructor(
    private readonly plan: Plan,
    seed: number,
  ) {
    this.random = new Random(seed, plan.subject.function.name);
  }

  /** The sizes that are always tried, in every layout. */
  essential(): Input[] {
    return ESSENTIAL_SIZES.flatMap((size) =>
      LAYOUTS.map((layout) => {
        const input = this.filled(() => size, layout, LETTERS);
        return layout === 'guarded' ? { ...input, choices: input.choices.map(() => 0) } : input;
      }),
    );
  }

  /** Texts that are, start with, contain and end in each of the function's literals. */
  aroundLiterals(): Input[] {
    const { characters, words } = this.plan.subject.literals;
    const tokens = [...characters.slice(0, MAX_CHARACTERS).map((byte) => Buffer.from([byte])), ...words];
    return tokens.flatMap((token) =>
      [[token], [token, 'ab'], ['a', token, 'b'], ['ab', token]].flatMap((parts) =>
        this.holding(Buffer.concat(parts.map((part) => Buffer.from(part)))),
      ),
    );
  }

  /** Small sizes, and those next to the function's numbers, such as the length of a local array. */
  atTellingSizes(): Input[] {
    const { literals, contracts } = this.plan.subject;
    const small = Array.from({ length: LAST_SMALL_SIZE + 1 }, (_, size) => size);
    const large = literals.numbers
      .filter((value) => value >= LAST_SMALL_SIZE && value < LARGEST_SIZE)
      .slice(0, MAX_LITERAL_SIZES);
    // A precondition may name a constant from a header, whose value is not known here.
    const common = conditionsOf(contracts).length > 0 ? COMMON_SIZES : [];
    return [...small, ...common, ...large.flatMap((value) => [value - 1, value, value + 1])].map((size) =>
      this.filled(() => size, this.random.pick(LAYOUTS), LETTERS),
    );
  }

  /** Every value of each number, the extremes included, beside short contents. */
  withEachValue(): Input[] {
    return this.plan.roles.flatMap((role, index) => {
      const choices = role.kind === 'integer' ? [...role.values.keys()] : role.kind === 'position' ? [-1, -2, -3] : [];
      return choices.map((choice) => {
        const input = this.filled(() => 8, 'guarded', LETTERS);
        return { ...input, choices: input.choices.with(index, choice) };
      });
    });
  }

  any(): Input {
    const { random } = this;
    const size = (): number =>
      random.below(random.pick([3, 3, 8, 8, 8, 20, 20, 20, 20, 70, 70, 70, 300, 300, LARGEST_SIZE]) + 1);
    return this.filled(size, random.pick(LAYOUTS));
  }

  /** One input for each parameter that can hold `text`. */
  private holding(text: Buffer): Input[] {
    return this.plan.roles.flatMap((role, index) => {
      const [dimension] = dimensionsOf(role);
      if (dimension === undefined || !holdsBytes(role)) return [];
      const room = text.length + (role.kind === 'buffer' && role.terminator === 'within' ? 1 : 0);
      const input = this.filled((each) => (each === dimension ? room : 8), 'guarded', LETTERS);
      const contents = input.contents[index]!;
      text.copy(contents, Math.max(contents.length - room, 0));
      return this.withoutStrayZeros(input);
    });
  }

  private filled(sizeOf: (dimension: number) => number, layout: Layout, palette?: Buffer): Input {
    const { dimensions, roles } = this.plan;
    const sizes = dimensions.map(({ min, max }, index) => Math.min(Math.max(sizeOf(index), min), max));
    const contents = roles.map((role) => this.contentsOf(role, contentLength(role, sizes), palette));
    const choices = roles.map((role) => (role.kind === 'buffer' ? 0 : this.random.below(1 << 16)));
    return this.withoutStrayZeros({ layout, sizes, contents, choices });
  }

  private contentsOf(role: Role, length: number, palette: Buffer | undefined): Buffer {
    const { random } = this;
    const contents = Buffer.alloc(length);
    if (length === 0) return contents;
    const period = Math.min(length, PERIOD * elementSizeOf(role));
    if (role.kind === 'buffer' && !holdsBytes(role)) {
      for (let at = 0; at < period; at += role.element.size) writeElement(contents, at, role, random.below(1 << 16));
      contents.fill(contents.subarray(0, period), period);
    } else {
      const bytes = palette ?? this.anyPalette();
      for (let at = 0; at < period; at++) contents[at] = random.pick(bytes);
      contents.fill(contents.subarray(0, period), period);
      const { words } = this.plan.subject.literals;
      if (!palette && words.length > 0 && random.below(2))
        random.pick(words).copy(contents, random.below(2) * random.below(length));
      // A string in a buffer of a given size need not fill it.
      if (role.kind === 'buffer' && role.terminator === 'within' && random.below(3)) contents[random.below(length)] = 0;
    }
    return contents;
  }

  private anyPalette(): Buffer {
    const { random } = this;
    const { characters, numbers } = this.plan.subject.literals;
    const own = Buffer.from([...characters, ...numbers.filter((value) => value < 256)]);
    if (own.length === 0 || random.below(3) === 0) return random.pick(PALETTES);
    const few = Buffer.from([random.pick(own), random.pick(own)]);
    return Buffer.concat([
      random.pick([own, few, Buffer.from(characters)]),
      random.pick([few, LETTERS.subarray(0, 2), DIGITS]),
    ]);
  }

  /** A zero inside a string would make it shorter than its length says. */
  private withoutStrayZeros(input: Input): Input {
    this.plan.roles.forEach((role, index) => {
      const contents = input.contents[index]!;
      if (role.kind !== 'buffer' || role.terminator !== 'after' || !holdsBytes(role)) return;
      for (let at = 0; (at = contents.indexOf(0, at)) >= 0;) contents[at] = 1;
    });
    return input;
  }
}

function distinct(plan: Plan, inputs: Input[], seen: Set<string>): Input[] {
  const hasBuffers = plan.roles.some(({ kind }) => kind === 'buffer');
  return inputs.filter((input) => {
    const numbers = plan.roles.map((role, index) => numberFor(role, index, input));
    const key = [
      hasBuffers && input.layout,
      ...input.sizes,
      ...numbers,
      ...input.contents.map((bytes) => bytes.toString('latin1', 0, 64)),
    ].join();
    return !seen.has(key) && seen.add(key);
  });
}

/** The inputs for one function: those that are always tried, and those that are tried while there is time. */
export function generateInputs(plan: Plan, seed: number): { essential: Input[]; further: Input[] } {
  const generator = new Generator(plan, seed);
  const seen = new Set<string>();
  const fixed = [
    ...generator.essential(),
    ...generator.aroundLiterals(),
    ...generator.atTellingSizes(),
    ...generator.withEachValue(),
  ];
  const essential = distinct(plan, fixed, seen);
  const count = Math.max(INPUTS_PER_FUNCTION - essential.length, MIN_RANDOM_INPUTS);
  const further: Input[] = [];
  // A function of a few small numbers has no more to offer.
  for (let tries = 0; tries < 2 * count && further.length < count; tries++)
    further.push(...distinct(plan, [generator.any()], seen));
  return { essential, further };
}
