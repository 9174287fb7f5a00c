// What a run's threads are doing, as /proc tells it.
import fs from 'node:fs';
import { unlessUnreadable } from '../build/files';
import type { Activity } from './types';

export interface Thread {
  pid: number;
  tid: number;
  activity: Activity;
  /** Only another thread of the run, or a signal, can end its wait. */
  waitsForRun: boolean;
  /** Grows whenever the thread has run. */
  switches: number;
  /** It is the user's program, which answers the probe signal. A system program would die of it. */
  answersProbe: boolean;
}

type Wait = 'futex' | 'child' | 'descriptor' | 'signal' | 'sigtimedwait' | 'poll' | 'ppoll' | 'select' | 'epoll';

// prettier-ignore
const WAITS: Record<string, Record<number, Wait>> = {
  x64: {
    0: 'descriptor', 1: 'descriptor', 7: 'poll', 19: 'descriptor', 20: 'descriptor', 23: 'select', 34: 'signal',
    43: 'descriptor', 45: 'descriptor', 47: 'descriptor', 61: 'child', 128: 'sigtimedwait', 130: 'signal',
    202: 'futex', 232: 'epoll', 247: 'child', 270: 'select', 271: 'ppoll', 281: 'epoll', 288: 'descriptor',
  },
  arm64: {
    22: 'epoll', 63: 'descriptor', 64: 'descriptor', 65: 'descriptor', 66: 'descriptor', 72: 'select', 73: 'ppoll',
    95: 'child', 98: 'futex', 133: 'signal', 137: 'sigtimedwait', 202: 'descriptor', 207: 'descriptor',
    212: 'descriptor', 242: 'descriptor', 260: 'child',
  },
};
const PROBE_BIT = 1n << 61n;
const FUTEX_WAIT_PRIVATE = 128;
const FUTEX_LOCK_PI_PRIVATE = 134;

const read = (file: string): string => unlessUnreadable(() => fs.readFileSync(file, 'latin1')) ?? '';
const tidsOf = (pid: number): number[] =>
  (unlessUnreadable(() => fs.readdirSync(`/proc/${pid}/task`)) ?? []).map(Number);

/** `isOpen`: the run may be talking to something outside. */
function waitOf(task: string, tids: number[], isOpen: boolean): [Activity, waitsForRun: boolean] {
  const [number, ...words] = read(`${task}/syscall`).split(' ');
  const int = (index: number): number => parseInt(words[index]?.replace(/^0x/, '').slice(-8) ?? '', 16) | 0;
  const isNull = (index: number): boolean => words[index] === '0x0';
  const endless = (activity: Activity, isEndless: boolean): [Activity, boolean] =>
    isEndless ? [activity, activity !== 'input' || !isOpen] : ['sleep', false];
  switch (WAITS[process.arch]?.[parseInt(number!)]) {
    case 'futex': {
      const isLock = (int(1) === FUTEX_WAIT_PRIVATE && int(2) === 2) || int(1) === FUTEX_LOCK_PI_PRIVATE;
      // A joiner waits while a word holds the other thread's id.
      return endless(isLock ? 'lock' : tids.includes(int(2)) ? 'join' : 'wait', isNull(3));
    }
    case 'child':
      return ['join', true];
    case 'descriptor': {
      const target = unlessUnreadable(() => fs.readlinkSync(`${task}/fd/${int(0)}`)) ?? '';
      if (/^pipe:|\[eventfd]/.test(target)) return ['wait', true];
      return ['input', target.startsWith('socket:') && !isOpen];
    }
    case 'signal':
      return endless('input', true);
    case 'sigtimedwait':
    case 'ppoll':
      return endless('input', isNull(2));
    case 'poll':
      return endless('input', int(2) < 0);
    case 'select':
      return endless('input', isNull(4));
    case 'epoll':
      return endless('input', int(3) < 0);
    default:
      return ['sleep', false];
  }
}

/** The live threads of a process and of its descendants, read as they are asked for. */
export function* threadsFrom(pid: number, isOpen: boolean): Generator<Thread> {
  const tids = tidsOf(pid);
  for (const tid of tids) {
    const task = `/proc/${pid}/task/${tid}`;
    const status = read(`${task}/status`);
    const field = (name: string): string => new RegExp(`^${name}:\\s*(\\S+)`, 'm').exec(status)?.[1] ?? '0';
    const state = field('State');
    if ('0ZX'.includes(state)) continue;
    const [activity, waitsForRun] = state === 'S' ? waitOf(task, tids, isOpen) : (['running', false] as const);
    const switches = Number(field('voluntary_ctxt_switches')) + Number(field('nonvoluntary_ctxt_switches'));
    yield { pid, tid, activity, waitsForRun, switches, answersProbe: !!(BigInt(`0x${field('SigCgt')}`) & PROBE_BIT) };
  }
  yield* threadsBelow(pid, isOpen);
}

export function* threadsBelow(pid: number, isOpen: boolean): Generator<Thread> {
  for (const tid of tidsOf(pid))
    for (const child of read(`/proc/${pid}/task/${tid}/children`).split(' '))
      if (child) yield* threadsFrom(Number(child), isOpen);
}

/** How long the thread has waited for a processor. */
export function queuedMs({ pid, tid }: Pick<Thread, 'pid' | 'tid'>): number {
  return Number(read(`/proc/${pid}/task/${tid}/schedstat`).split(' ')[1] ?? 0) / 1e6;
}

export function descendsFrom(pid: number, ancestor: number): boolean {
  const parent = pid > 1 ? Number(/\) \S (\d+) [^)]*$/.exec(read(`/proc/${pid}/stat`))?.[1] ?? 0) : 0;
  return parent === ancestor || (parent > 1 && descendsFrom(parent, ancestor));
}
