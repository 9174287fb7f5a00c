// Turns a lane's log (see native/shared/channel.h) into events. The program shares that memory, so nothing is trusted.
import { callTable } from './calls';
import { FAULT_KINDS, REGIONS, type CodeAddress, type Fault, type RunEnd, type Site, type Stack } from './types';

export type Event =
  | { type: 'site'; site: Omit<Site, 'order'> }
  | { type: 'fault'; fault: Fault; planIndex: number }
  | { type: 'sample'; thread: number; stack?: Stack }
  | { type: 'end'; end: RunEnd; planIndex: number };

export const NO_PLAN_INDEX = 2 ** 32 - 1;

const HEADER_BYTES = 8;
const FORMAT_SUMS = 16;
const NAME_BYTES = 96;

/** Reads one record's fields in order. Throws a RangeError past its end. */
class Fields {
  private at = HEADER_BYTES;

  constructor(private readonly record: Buffer) {}

  word(): number {
    return this.record.readUInt32LE((this.at += 4) - 4);
  }

  wide(): number {
    return this.word() + this.word() * 2 ** 32;
  }

  signedWide(): number {
    return this.word() + (this.word() | 0) * 2 ** 32;
  }

  bytes(size: number): number[] {
    return [...this.record.subarray(this.at, (this.at += size))];
  }

  text(size: number): string {
    return this.record.toString('utf8', this.at, Math.min((this.at += size), this.record.length));
  }
}

function known<T>(value: T | undefined): T {
  if (value === undefined) throw new RangeError('The record names something unknown.');
  return value;
}

/** Remembers the modules and stacks that a lane has announced. */
export class EventDecoder {
  /** Some record made no sense, and was left out. */
  sawDamage = false;
  private readonly modules = new Map<number, CodeAddress['module']>();
  private readonly stacks = new Map<number, Stack>();

  /** `lastingPath` gives a path for a module that outlives the lane's files. */
  constructor(private readonly lastingPath: (path: string) => string) {}

  decode(log: Buffer): Event[] {
    const events: Event[] = [];
    for (let at = 0, size; at + HEADER_BYTES <= log.length; at += Math.max(size, HEADER_BYTES)) {
      size = log.readUInt32LE(at);
      try {
        const event = this.decodeRecord(log.readUInt32LE(at + 4), new Fields(log.subarray(at, at + size)));
        if (event) events.push(event);
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
        this.sawDamage = true;
      }
    }
    return events;
  }

  private decodeRecord(type: number, fields: Fields): Event | void {
    switch (type) {
      case 1:
        return this.addModule(fields);
      case 2:
        return this.addStack(fields);
      case 3:
        return this.site(fields);
      case 4:
        return this.fault(fields);
      case 5:
        return { type: 'sample', thread: fields.word(), stack: this.stackOf(fields) };
      case 6:
        return runEnd(fields);
      default:
        throw new RangeError('The record has an unknown type.');
    }
  }

  private addModule(fields: Fields): void {
    const id = fields.word();
    this.modules.set(id, { id, path: this.lastingPath(fields.text(fields.word())) });
  }

  private addStack(fields: Fields): void {
    const [key, id, depth] = [fields.wide(), fields.word(), fields.word()];
    const addresses: CodeAddress[] = [];
    while (addresses.length < depth)
      addresses.push({ module: known(this.modules.get(fields.word())), offset: fields.word() });
    this.stacks.set(id, { key, addresses });
  }

  private stackOf(fields: Fields): Stack | undefined {
    const id = fields.word();
    return id ? known(this.stacks.get(id)) : undefined;
  }

  private site(fields: Fields): Event {
    const [key, stack, call] = [fields.wide(), known(this.stackOf(fields)), known(callTable()[fields.word()])];
    return { type: 'site', site: { key, stack, call, count: fields.word(), pureCount: fields.word() } };
  }

  private fault(fields: Fields): Event {
    const [signature, size, offset, count] = [fields.wide(), fields.wide(), fields.signedWide(), fields.wide()];
    const [kind, flags, region] = [known(FAULT_KINDS[fields.word()]), fields.word(), known(REGIONS[fields.word()])];
    const [stack, blockStack, freeStack] = [this.stackOf(fields), this.stackOf(fields), this.stackOf(fields)];
    const [returns, lastFailedStack, planIndex] = [fields.word(), this.stackOf(fields), fields.word()];
    const fault: Fault = {
      kind,
      signature,
      size,
      offset,
      count,
      region,
      stack,
      blockStack,
      freeStack,
      returns,
      lastFailedStack,
      holder: fields.word(),
      isWrite: !!(flags & 1),
      isFatal: !!(flags & 2),
      isDamage: !!(flags & 4),
      isCall: !!(flags & 8),
      name: fields.text(NAME_BYTES).split('\0', 1)[0]!,
    };
    return { type: 'fault', fault, planIndex };
  }
}

function runEnd(fields: Fields): Event {
  const [stdoutDigest, stderrDigest, stderrSize] = [fields.wide(), fields.wide(), fields.wide()];
  const [allocations, frees, bytes, calls] = [fields.wide(), fields.wide(), fields.wide(), fields.wide()];
  const formatSums = fields.bytes(FORMAT_SUMS);
  const [planIndex, status, flags] = [fields.word(), fields.word(), fields.word()];
  const [stdoutTail, stderrTail, jobUs] = [fields.word(), fields.word(), fields.word()];
  const signal = status & 0x7f || undefined;
  // No spreads: V8 builds such objects slowly, and there may be one of these for each run.
  const end: RunEnd = {
    stdoutDigest,
    stderrDigest,
    stderrSize,
    allocations,
    frees,
    bytes,
    calls,
    formatSums,
    signal,
    exitCode: signal ? undefined : (status >> 8) & 0xff,
    ms: jobUs / 1000,
    faulted: !!(flags & 1),
    stopped: !!(flags & 2),
    handedOver: !!(flags & 4),
    impure: !!(flags & 8),
    stdout: fields.text(stdoutTail),
    stderr: fields.text(stderrTail),
  };
  return { type: 'end', end, planIndex };
}
