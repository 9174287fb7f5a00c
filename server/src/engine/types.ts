// What the engine asks of a lane, and what comes back. docs/architecture.md explains the terms.
import type { Build, Program, Scenario } from '../build/types';
import type { Family } from '../model';
import type { Call } from './calls';

/** One way to start one program. */
export interface Subject {
  workspace: string;
  build: Pick<Build, 'tree' | 'codeRoots'>;
  program: Program;
  scenario: Scenario;
  allow: { paths: string[]; network: boolean };
  unconfined: boolean;
}

export interface CodeAddress {
  module: { id: number; path: string };
  /** One past the instruction, as a return address is. */
  offset: number;
}

export interface Stack {
  /** The same in every lane. */
  key: number;
  /** Innermost first. */
  addresses: CodeAddress[];
}

/** A failable call with one stack, in one thread. */
export interface Site {
  key: number;
  /** Its place in the order in which the plain run met the sites. */
  order: number;
  stack: Stack;
  call: Call;
  count: number;
  /** How many of its occurrences came while a fork would still be a true copy of the run. */
  pureCount: number;
}

export interface Point {
  site: Site;
  /** From 1. */
  occurrence: number;
  persistent: boolean;
}

export interface Limits {
  /** For a run in which nothing has failed yet, and for one in which something has. */
  plainMs: number;
  failureMs: number;
  /** After this long, a run that is where an earlier one hung is taken to hang too. */
  knownHangMs: number;
  /** A run is stopped after this long, and has not hung. */
  runLengthMs?: number;
  /** For children that outlive the program. */
  graceMs: number;
}

export interface Job {
  mode: 'plain' | 'sweep' | 'replay';
  /** Each site's points lie together, by rising occurrence. */
  plan: Point[];
  families: readonly Family[];
  limits: Limits;
  /** End at the first call that a fork could not follow. In return the job may skip the program's start. */
  pure?: boolean;
  rollback?: boolean;
  survey?: boolean;
  stopAtFailure?: boolean;
  poolRedzones?: boolean;
  /** Fresh pool blocks hold the fill too. */
  dirtyPools?: boolean;
  /** The plain run's end, to look for silent failures. */
  compareWith?: RunEnd;
  /** Signatures of faults not to tell. */
  muted?: number[];
  /** Keys of the only stacks that a persistent failure may reach. */
  onlyStacks?: number[];
  /** The byte that fresh blocks hold. */
  fill?: number;
  /** Put blocks against protected pages: those of one stack, or a sample of all. */
  fence?: { side: 'aligned' | 'end' | 'start'; stack?: Stack };
  /** Let one instruction see another fill. */
  perturb?: { address: CodeAddress; fill: number };
  /** The calls that a driver is to make. */
  input?: Buffer;
  /** For a sweep: each entry of the plan is one of those calls. */
  batch?: boolean;
  /** Follow the stores to this word. Not for a pure job, which might skip the first ones. */
  watch?: number;
  /** Stop a debugger at the fault with this signature, or at the first call with a stack of this key. */
  trapSignature?: number;
}

/** In the order of `enum fault_kind`. */
export const FAULT_KINDS = [
  'leak',
  'unfreed',
  'fd-left-open',
  'fd-closed',
  'overrun',
  'underrun',
  'use-after-free',
  'double-free',
  'invalid-free',
  'unwritten-read',
  'null-deref',
  'signal',
  'stack-overflow',
  'abort-call',
  'assertion',
  'stray-signal',
  'output-differs',
  'own-malloc',
  'debug-stop',
  'const-write',
  'stash',
  'late-use',
  'kept',
  'not-called',
  'site',
  'no-pool-redzones',
  'unseen-pool-block',
  'unsearched',
] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

export const REGIONS = ['unknown', 'heap', 'stack', 'global', 'pool', 'borrowed'] as const;

/** See `struct fault_event`. */
export interface Fault {
  kind: FaultKind;
  signature: number;
  size: number;
  offset: number;
  count: number;
  isWrite: boolean;
  isFatal: boolean;
  /** Guard bytes were found changed, so `stack` is not the culprit's. */
  isDamage: boolean;
  /** The bad address was called. */
  isCall: boolean;
  region: (typeof REGIONS)[number];
  stack?: Stack;
  blockStack?: Stack;
  freeStack?: Stack;
  lastFailedStack?: Stack;
  returns: number;
  /** The word that keeps the pointer, or 0; and the store to it, once a further run has found that. */
  holder: number;
  keptStack?: Stack;
  name: string;
}

export interface RunEnd {
  exitCode?: number;
  signal?: number;
  /** Since the job began. */
  ms: number;
  /** Some process of the run ended in a fault, even if that was not told again. */
  faulted: boolean;
  stopped: boolean;
  handedOver: boolean;
  impure: boolean;
  stdoutDigest: number;
  stderrDigest: number;
  stderrSize: number;
  /** The ends of the outputs. */
  stdout: string;
  stderr: string;
  allocations: number;
  frees: number;
  bytes: number;
  calls: number;
  /** Of the values that it formatted, by place. */
  formatSums: number[];
}

/** What a thread was doing, from the likeliest culprit of a hang to the least likely. */
export const ACTIVITIES = ['running', 'lock', 'wait', 'input', 'sleep', 'join'] as const;
export type Activity = (typeof ACTIVITIES)[number];

export interface StoppedThread {
  activity: Activity;
  /** Empty if it could not be asked; undefined for an answer that names none of the user's code. */
  samples: (Stack | undefined)[];
}

/** Why the watchdog ended a run. */
export interface Stop {
  reason: 'deadlock' | 'timeout' | 'run-length';
  limitMs: number;
  threads: StoppedThread[];
}

export interface Run {
  job: Job;
  /** Undefined if no call failed. */
  point?: Point;
  faults: Fault[];
  /** Undefined if the run was taken back, or its lane was lost. */
  end?: RunEnd;
  stop?: Stop;
}

/** In the order of `enum outcome`. */
export const OUTCOMES = ['untried', 'tried', 'needs-replay', 'skipped'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface JobResult {
  /** The job's only run; for a sweep, the one that retraced the plain run. */
  run: Run;
  /** By index in the plan. */
  outcomes: Outcome[];
  sites: Site[];
  /** Confinement denied it something. */
  denied: boolean;
  /** Why its results cannot be trusted to be whole. */
  lost?: string;
}
