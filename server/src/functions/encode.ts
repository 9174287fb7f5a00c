// Writes calls as the records of native/runtime/driver.h.
import type { Point } from '../engine/types';
import { numberFor, type Input, type Layout } from './inputs/input';
import type { BufferRole, Plan, Role } from './planning/plan';
import { sizeOf } from './planning/types';

/** A function, by its place in the driver's table. */
export interface Callee extends Plan {
  index: number;
  /** Set if it is static, and this other function, which the request names too, calls it. */
  calledBy?: string;
}

export interface Invocation {
  callee: Callee;
  input: Input;
  /** Each buffer is this many times as long as the function is told. */
  stretch?: number;
}

/** What one run does. */
export interface Trial extends Invocation {
  point?: Point;
  /** Made afterwards, when the first call's buffers are gone. */
  follower?: Invocation;
}

const KINDS = { value: 0, buffer: 1, end: 2, descriptor: 3, stream: 4 };
const OWNERSHIP_FLAGS = { borrowed: 0, kept: 2, taken: 4 };
const FENCES = { guarded: 0, end: 2, start: 3 } satisfies Record<Layout, number>;
const [TRIAL_BYTES, INVOCATION_BYTES, ARGUMENT_BYTES] = [8, 8, 24];
/** An output of unstated size gets this much room, and so much more for each byte of the inputs. */
const [BASIC_ROOM, ROOM_PER_BYTE] = [4096, 16];
const NOTHING = Buffer.alloc(0);

interface Argument {
  kind: keyof typeof KINDS;
  value: bigint;
  flags?: number;
  contents?: Buffer;
}

export const bytesOf = ({ contents }: Input): number => contents.reduce((sum, { length }) => sum + length, 0);

function bufferArgument(role: BufferRole, contents: Buffer, { input, stretch = 1 }: Invocation): Argument {
  const room = role.capacity === 'roomy' ? BASIC_ROOM + ROOM_PER_BYTE * bytesOf(input) : 0;
  const elements = Math.ceil((contents.length * stretch + room) / role.element.size);
  return {
    kind: 'buffer',
    value: BigInt((elements + Number(role.terminator === 'after')) * role.element.size),
    flags: Number(role.isConst) | OWNERSHIP_FLAGS[role.ownership],
    contents: role.terminator === 'within' ? contents.subarray(0, -role.element.size) : contents,
  };
}

function argumentFor(role: Role, index: number, invocation: Invocation): Argument {
  const { callee, input } = invocation;
  const contents = input.contents[index] ?? NOTHING;
  if (role.kind === 'buffer') return bufferArgument(role, contents, invocation);
  if (role.kind === 'descriptor' || role.kind === 'stream') return { kind: role.kind, value: 0n, contents };
  if (role.kind === 'end') return { kind: 'end', value: BigInt(role.buffer) };
  const number = numberFor(role, index, input) ?? 0n;
  if (typeof number === 'number')
    return { kind: 'value', value: new BigInt64Array(Float64Array.of(number).buffer)[0]! };
  const type = callee.subject.parameters[index]?.type;
  if (type?.kind !== 'pointer') return { kind: 'value', value: number };
  const variable = Buffer.from(BigInt64Array.of(number).buffer).subarray(0, sizeOf(type.target));
  return { kind: 'buffer', value: BigInt(variable.length), contents: variable };
}

/** The invocation, followed by its contents, for the offset `start` of the job's input. */
function encodeInvocation(invocation: Invocation, start: number): Buffer {
  const { callee, input } = invocation;
  const list = callee.roles.map((role, index) => argumentFor(role, index, invocation));
  let end = INVOCATION_BYTES + list.length * ARGUMENT_BYTES;
  const size = list.reduce((sum, { contents = NOTHING }) => sum + contents.length, end);
  const bytes = Buffer.alloc(Math.ceil(size / 8) * 8);
  bytes.writeUInt16LE(callee.index, 0);
  bytes.writeUInt16LE(list.length, 2);
  bytes.writeUInt32LE(FENCES[input.layout], 4);
  list.forEach(({ kind, value, flags = 0, contents = NOTHING }, index) => {
    let at = bytes.writeBigInt64LE(BigInt.asIntN(64, value), INVOCATION_BYTES + index * ARGUMENT_BYTES);
    for (const word of [KINDS[kind], flags, start + end, contents.length]) at = bytes.writeUInt32LE(word, at);
    end += contents.copy(bytes, end);
  });
  return bytes;
}

/** A job's input. Trials in a row that make the same call share its record. */
export function encodeTrials(trials: Trial[]): Buffer {
  const table = Buffer.alloc(trials.length * TRIAL_BYTES);
  const parts: Buffer[] = [table];
  let size = table.length;
  const append = (invocation: Invocation): number => {
    const start = size;
    parts.push(encodeInvocation(invocation, start));
    size += parts.at(-1)!.length;
    return start;
  };
  let offset = 0;
  trials.forEach((trial, index) => {
    const previous = trials[index - 1];
    if (previous?.input !== trial.input || previous.stretch !== trial.stretch) offset = append(trial);
    table.writeUInt32LE(offset, index * TRIAL_BYTES);
    if (trial.follower) table.writeUInt32LE(append(trial.follower), index * TRIAL_BYTES + 4);
  });
  return Buffer.concat(parts);
}
