// The types of native/addon, which is loaded when it is first needed.
import { asset } from '../assets';

export interface LaneOptions {
  command: string[];
  environment: string[];
  input: Buffer;
  setup: Buffer;
  /** The runtime's path if the program is prebuilt, else empty. */
  preload: string;
}

export interface LaneStatus {
  launcher: number;
  keeper: number;
  hasTimers: boolean;
  /** The runtime ran out of room or gave up, so events may be missing. */
  overflowed: boolean;
  jobActive: boolean;
  /** The rest describes the run in progress. */
  serial: number;
  pid: number;
  inPlace: boolean;
  planIndex: number;
  sleepCreditMs: number;
}

/** A nudge moves a run from rollback to a fork. A sample tells where a thread is; a final one also parks it. */
export type Probe = 'nudge' | 'sample' | 'final';

export interface NativeLane {
  submit(job: Buffer): void;
  status(): LaneStatus;
  takeEvents(jobIsOver: boolean): Buffer;
  takeSupervisorReport(): Buffer;
  readJob(size: number): Buffer;
  errorOutput(): Buffer;
  trimOutput(): void;
  endSweep(): void;
  probe(pid: number, tid: number, purpose: Probe): void;
  stopRun(serial: number): void;
  stop(): void;
  dispose(): void;
}

interface Addon {
  calls: { name: string; family: string; error: string; aliases: string }[];
  /** The listener gets nothing after each job, and last the launcher's wait status. */
  Lane: new (options: LaneOptions, listener: (waitStatus?: number) => void) => NativeLane;
}

let loaded: Addon | undefined;

export function addon(): Addon {
  if (loaded) return loaded;
  const module = { exports: {} };
  process.dlopen(module, asset('ordeal.node'));
  return (loaded = module.exports as Addon);
}
