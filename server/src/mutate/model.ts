// What goes into `mutate` and what comes out. `MutationReport` is the JSON report, so its fields only ever grow.
import type { Failure, Kind, Location, Notice, TortureRequest } from '../model';

export const OPERATORS = [
  'drop-free',
  'double-free',
  'drop-null-check',
  'off-by-one',
  'short-allocation',
  'drop-close',
  'drop-unlock',
] as const;
export type Operator = (typeof OPERATORS)[number];

/**
 * `reached` and `unreached` are the survivors. An `invalid` mutant does not compile, or is in code that is not compiled,
 * and does not count. An `untested` one had its run lost or cancelled.
 */
export const STATUSES = ['killed', 'reached', 'unreached', 'invalid', 'untested'] as const;
export type Status = (typeof STATUSES)[number];

export interface Mutant {
  /** Survives edits outside its function. */
  id: string;
  operator: Operator;
  /** What was done, as in "dropping this free". */
  description: string;
  location: Location;
  function: string;
  /** The changed line, without its indentation. Several lines are joined. */
  diff: { before: string; after: string };
  status: Status;
  /** The first finding that the program as written does not have. */
  killedBy?: { kind: Kind; scenario: string; message: string; location: Location };
  /** A survivor's new finding of severity `information`. */
  remark?: Kind;
}

export interface MutationReport {
  version: 1;
  verdict: 'passed' | 'failed' | 'incomplete' | 'error';
  /** The percentage of valid mutants that were killed, rounded down to a tenth. Null if there are none. */
  score: number | null;
  minScore?: number;
  counts: Record<Status, number>;
  mutants: Mutant[];
  notices: Notice[];
  timings: { totalMs: number };
  error?: Failure;
}

export interface MutationRequest extends TortureRequest {
  minScore?: number;
}

export interface MutationProgress {
  phase: 'preparing' | 'planting';
  done: number;
  total: number;
}

export interface MutationObserver {
  /** Cancelling still yields a report, whose verdict is `incomplete`. */
  signal?: AbortSignal;
  onMutant?: (mutant: Mutant) => void;
  onProgress?: (progress: MutationProgress) => void;
}
