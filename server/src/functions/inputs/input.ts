import type { BufferRole, Plan, Role } from '../planning/plan';

/** Where a buffer lies: between guard bytes, or with one end against a protected page. */
export const LAYOUTS = ['guarded', 'end', 'start'] as const;
export type Layout = (typeof LAYOUTS)[number];

/** The arguments of one call. Any sizes within the plan's dimensions, and any choices, make a valid one. */
export interface Input {
  layout: Layout;
  /** One for each dimension. */
  sizes: number[];
  /** For each parameter: the contents of its buffer or file, without a terminator; else empty. */
  contents: Buffer[];
  /** For each parameter: which of its values to pass, counted round from either end. 0 is the plainest. */
  choices: number[];
}

const FLOATS = [1, 2, 0.5, 3.25, 10];
const PLAIN_TEXT = 'a'.charCodeAt(0);

const wrap = (choice: number, count: number): number => ((choice % count) + count) % count;

export function dimensionsOf(role: Role): number[] {
  if (role.kind === 'buffer') return role.dimensions;
  return role.kind === 'descriptor' || role.kind === 'stream' ? [role.dimension] : [];
}

export const elementSizeOf = (role: Role): number => (role.kind === 'buffer' ? role.element.size : 1);

/** In bytes. */
export function contentLength(role: Role, sizes: number[]): number {
  const varying = dimensionsOf(role).reduce((sum, dimension) => sum + (sizes[dimension] ?? 0), 0);
  return (varying + (role.kind === 'buffer' ? role.fixed : 0)) * elementSizeOf(role);
}

/** The dullest valid contents. */
export function plainContents(role: Role, length: number): Buffer {
  if (role.kind !== 'buffer' || role.element.kind === 'text' || role.element.kind === 'byte') {
    return Buffer.alloc(length, PLAIN_TEXT);
  }
  const contents = Buffer.alloc(length);
  for (let at = 0; at < length; at += role.element.size) writeElement(contents, at, role, 0);
  return contents;
}

/** For elements wider than a byte. */
export function writeElement(contents: Buffer, at: number, { element }: BufferRole, choice: number): void {
  if (element.kind === 'float') {
    const value = FLOATS[wrap(choice, FLOATS.length)]!;
    if (element.size === 4) contents.writeFloatLE(value, at);
    else contents.writeDoubleLE(value, at);
  } else if (element.kind === 'integer') {
    const value = element.values[wrap(choice, element.values.length)] ?? 0;
    for (let byte = 0; byte < element.size; byte++) contents[at + byte] = value >> Math.min(byte * 8, 31);
  }
}

/** The value of a parameter that is a number. */
export function numberFor(role: Role, index: number, { sizes, choices }: Input): bigint | number | undefined {
  const choice = choices[index] ?? 0;
  switch (role.kind) {
    case 'length':
      return BigInt(sizes[role.dimension] ?? 0);
    case 'position':
      return BigInt(wrap(choice, (sizes[role.dimension] ?? 0) + role.beyond));
    case 'integer':
      return role.values[wrap(choice, role.values.length)] ?? 0n;
    case 'float':
      return FLOATS[wrap(choice, FLOATS.length)];
    default:
      return undefined;
  }
}

/** The same input with the elements from `from` up to `to` cut out of one dimension. */
export function withoutRange({ roles }: Plan, input: Input, dimension: number, from: number, to: number): Input {
  const contents = input.contents.map((bytes, index) => {
    const role = roles[index];
    if (!role || !dimensionsOf(role).includes(dimension)) return bytes;
    const size = elementSizeOf(role);
    return Buffer.concat([bytes.subarray(0, from * size), bytes.subarray(to * size)]);
  });
  return { ...input, contents, sizes: input.sizes.with(dimension, (input.sizes[dimension] ?? 0) - (to - from)) };
}

/** Plain contents and choices, with every dimension as near to `size` as it can be. */
export function plainInput({ dimensions, roles }: Plan, size: number): Input {
  const sizes = dimensions.map(({ min, max }) => Math.min(Math.max(size, min), max));
  const contents = roles.map((role) => plainContents(role, contentLength(role, sizes)));
  return { layout: 'guarded', sizes, contents, choices: roles.map(() => 0) };
}
