// What happened, in the user's terms. Each phrase can go on with "when malloc fails at …".
import { signalName } from '../engine/deaths';
import type { Fault } from '../engine/types';
import type { Family, Location, Trigger } from '../model';
import { counted } from '../report/words';

const SIGNAL_MEANINGS: Record<string, string> = {
  SIGSEGV: 'The program crashes on a bad address (SIGSEGV)',
  SIGBUS: 'The program crashes on memory that nothing backs (SIGBUS)',
  SIGFPE: 'The program crashes in an integer division, by zero or with overflow (SIGFPE)',
  SIGILL: 'The program crashes on an illegal instruction (SIGILL)',
  SIGPIPE: 'The program is killed for writing to a pipe or socket that has no reader (SIGPIPE)',
  SIGABRT: 'The program is aborted (SIGABRT)',
};

const LATER_CALLS: Record<Family, string> = {
  alloc: 'allocations',
  thread: 'thread calls',
  io: 'input and output calls',
  process: 'process calls',
};

export function placeName({ file, line, function: name }: Location & { function?: string }): string {
  return line ? `${file}:${line}` : (name ?? file);
}

export function causeOf({ call, stack: [frame], persistent }: Trigger, family: Family): string {
  const where = frame ? ` ${frame.line ? 'at' : 'in'} ${placeName(frame)}` : '';
  return `when ${call} fails${where}${persistent ? ` and later ${LATER_CALLS[family]} fail too` : ''}`;
}

export function lossOf(kind: 'leak' | 'unfreed', blocks: number, bytes: number, afterFailure: boolean): string {
  const amount = `${counted(bytes, 'byte')} in ${counted(blocks, 'block')} ${bytes === 1 ? 'is' : 'are'}`;
  const fate = kind === 'leak' ? 'lost' : 'still reachable but not freed at exit';
  return `${afterFailure ? 'Up to ' : ''}${amount} ${fate}`;
}

/** `name` is a local's with its line after a colon, a global's, or what the compiler calls a literal. */
export function variableOf({ name }: Fault): { name?: string; line?: number } {
  const [, identifier, line] = /^([\p{ID_Start}_$][\p{ID_Continue}$]*)(?::(\d+))?$/u.exec(name) ?? [];
  return { name: identifier, line: line ? Number(line) : undefined };
}

function objectOf(fault: Fault): string {
  const { region, size } = fault;
  const { name } = variableOf(fault);
  const sized = size > 0 || region === 'heap' ? ` of ${counted(size, 'byte')}` : '';
  if (region === 'heap') return `a block${sized}`;
  if (region === 'borrowed') return `the buffer ${name} (${counted(size, 'byte')})`;
  if (region === 'pool') return `a pool block${sized}`;
  if (name) return `the ${region === 'stack' ? 'local' : 'global'} ${name} (${counted(size, 'byte')})`;
  return `${region === 'stack' ? 'an array on the stack' : 'a string literal or constant'}${sized}`;
}

function accessOf({ isWrite, count }: Fault): string {
  const size = count >= 2 ** 63 ? ' of a negative length' : count > 0 ? ` of ${counted(count, 'byte')}` : '';
  return `A ${isWrite ? 'write' : 'read'}${size}`;
}

function invalidFreeOf(fault: Fault): string {
  const { region, offset, size } = fault;
  if (region === 'borrowed') return `The buffer ${fault.name}, which is the caller's, is freed or reallocated`;
  if (region === 'pool' && !fault.blockStack) return 'A pointer that no pool gave out is released';
  if (region === 'pool' && offset === 0)
    return `A pool block of ${counted(size, 'byte')} is released as one of ${counted(fault.count, 'byte')}`;
  if (region === 'stack') return 'An address on the stack is freed';
  if (region === 'unknown' || region === 'global') return 'A pointer that no allocation returned is freed';
  const side = offset < 0 ? 'before' : offset < size ? 'into' : 'from the start of';
  return `A pointer ${counted(Math.abs(offset), 'byte')} ${side} ${objectOf(fault)} is freed`;
}

export function describe(fault: Fault): string {
  const { offset, size, count, name } = fault;
  switch (fault.kind) {
    case 'overrun':
      if (fault.isDamage) return `Code that Ordeal cannot see into writes past the end of ${objectOf(fault)}`;
      return offset > size
        ? `${accessOf(fault)} lands ${counted(offset - size, 'byte')} past the end of ${objectOf(fault)}`
        : `${accessOf(fault)} runs past the end of ${objectOf(fault)}`;
    case 'underrun':
      if (fault.isDamage) return `Code that Ordeal cannot see into writes before the start of ${objectOf(fault)}`;
      return `${accessOf(fault)} lands ${counted(-offset, 'byte')} before the start of ${objectOf(fault)}`;
    case 'use-after-free':
      if (fault.region === 'pool' && !fault.blockStack) return `${accessOf(fault)} touches memory that is poisoned`;
      return `${accessOf(fault)} touches ${objectOf(fault)} that has been freed`;
    case 'double-free':
      return `${objectOf(fault).replace('a', 'A')} is freed twice`;
    case 'invalid-free':
      return invalidFreeOf(fault);
    case 'unwritten-read':
      return `What the program does depends on never-written bytes at offset ${offset} of ${objectOf(fault)}`;
    case 'const-write':
      return `${objectOf(fault).replace('t', 'T')} is written to, though it was passed as const`;
    case 'null-deref':
      return fault.isCall ? 'A NULL function pointer is called' : 'A NULL pointer is dereferenced';
    case 'stack-overflow':
      return 'The stack overflows';
    case 'abort-call':
      return 'The program calls abort';
    case 'assertion':
      return `The assertion "${name}" does not hold`;
    case 'stray-signal':
      return `kill is given pid -1, which would signal every process of yours,`;
    case 'fd-left-open':
      return 'What is opened here is never closed';
    case 'output-differs':
      return 'The program exits with status 0 and no complaint, but prints something else,';
    default:
      return SIGNAL_MEANINGS[signalName(count)] ?? `The program is killed by ${signalName(count)}`;
  }
}
