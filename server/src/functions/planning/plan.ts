import type { Subject } from '../reading/subjects';

/** One length that varies from input to input, independently of the others. */
export interface Dimension {
  /** The C expression that gives it: `len`, `strlen(text)`. The length of a file has none. */
  label: string | undefined;
  min: number;
  max: number;
  /** The code or the names leave no doubt that it counts the elements of its buffers. */
  isCertain: boolean;
}

/** What the elements of a buffer may hold. */
export type Element =
  | { kind: 'text' | 'byte'; size: 1 }
  | { kind: 'integer'; size: number; values: number[] }
  | { kind: 'float' | 'zero'; size: number };

export interface BufferRole {
  kind: 'buffer';
  element: Element;
  /** It holds `fixed` elements, and as many more as each of these dimensions says. */
  dimensions: number[];
  fixed: number;
  /** A zero follows the elements, or is the last of them. */
  terminator: 'none' | 'after' | 'within';
  /**
   * How much the function may write is not stated. `roomy` gets ample space after its contents. `unstated` gets none,
   * but a write past its end is taken as a sign that it needs some, not as a bug.
   */
  capacity: 'exact' | 'roomy' | 'unstated';
  isConst: boolean;
  ownership: 'borrowed' | 'kept' | 'taken';
}

/** What is passed for one parameter. */
export type Role =
  | BufferRole
  /** By value, or in a variable that the parameter points to. */
  | { kind: 'length'; dimension: number }
  /** A pointer just past the buffer of another parameter. */
  | { kind: 'end'; buffer: number }
  /** An index below a dimension; up to `beyond` more where the function checks it. */
  | { kind: 'position'; dimension: number; beyond: number }
  /** One of these; the first is the plainest. */
  | { kind: 'integer'; values: bigint[] }
  | { kind: 'float' }
  /** An open file with made-up contents. */
  | { kind: 'descriptor' | 'stream'; dimension: number };

export interface Plan {
  subject: Subject;
  dimensions: Dimension[];
  /** One for each parameter. */
  roles: Role[];
}

/** No input can be made up that is sure to be valid. The message is the reason that the report gives. */
export class CannotCall extends Error {}

export const LARGEST_SIZE = 4096;

export function addDimension(dimensions: Dimension[], label?: string, rest: Partial<Dimension> = {}): number {
  return dimensions.push({ label, min: 0, max: LARGEST_SIZE, isCertain: true, ...rest }) - 1;
}
