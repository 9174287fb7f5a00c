// What goes into `torture` and what comes out. `Report` is the JSON report, so its fields only ever grow.

export const FAMILIES = ['alloc', 'thread', 'io', 'process'] as const;
export type Family = (typeof FAMILIES)[number];

export const KINDS = [
  'leak',
  'unfreed',
  'fd-leak',
  'overrun',
  'underrun',
  'use-after-free',
  'double-free',
  'invalid-free',
  'uninit',
  'null-deref',
  'crash',
  'abort',
  'hang',
  'stray-signal',
  'stash',
  'const-write',
  'silent-failure',
] as const;
export type Kind = (typeof KINDS)[number];

export type Severity = 'error' | 'warning' | 'information';

/**
 * `file` is relative to the workspace. Lines and columns count from 1; columns are UTF-16 units after any byte-order
 * mark, and the end is exclusive. Line 0 stands for a prebuilt program that has no debug information.
 */
export interface Location {
  file: string;
  line: number;
  column?: number;
  endLine?: number;
  endColumn?: number;
}

/** A frame in the user's own code. Stacks list the innermost frame first. */
export interface Frame extends Location {
  function: string;
}

export interface Trigger {
  call: string;
  stack: Frame[];
  /** The finding needs every later call of the family to fail too. */
  persistent?: boolean;
}

/** One step of a finding's story. Steps are listed in the order in which they happened. */
export interface Step {
  role: 'failed' | 'allocated' | 'declared' | 'freed' | 'kept' | 'used' | 'thread';
  message: string;
  location: Location;
  stack: Frame[];
}

export interface Finding {
  id: string;
  kind: Kind;
  severity: Severity;
  message: string;
  location: Location;
  stack: Frame[];
  triggers: Trigger[];
  related: Step[];
  /** Names of the scenarios, or of the tortured functions, that show it. */
  scenarios: string[];
  /** For a leak, the most blocks that one run lost. */
  blocks?: number;
  /** The end of what the program had printed. */
  output?: string;
  /** A contract comment that would state the precondition, to go above `line`. */
  suggestion?: { comment: string; file: string; line: number };
}

/** Something the user should know that is no finding. */
export interface Notice {
  code:
    'usage' | 'limit' | 'lost' | 'blind-spot' | 'no-debug-info' | 'bad-comment' | 'unconfined' | 'build' | 'baseline';
  message: string;
  location?: Location;
  suggestion?: Finding['suggestion'];
}

export interface PlainRun {
  /** The program's name. */
  program: string;
  scenario: string;
  /** How it ended, as the end of a sentence: "exited with status 0". */
  ending: string;
  exitCode?: number;
  allocations: number;
  frees: number;
  bytes: number;
  ms: number;
  /** The end of its standard output and of its standard error. */
  stdout: string;
  stderr: string;
}

export interface Denial {
  /** The system call. */
  call: string;
  /** The path, address or process that it named. */
  subject: string;
}

/** A failable call in the source that some plain run reached. */
export interface CallCoverage {
  call: string;
  location: Location;
  points: number;
  tried: number;
  /** Names of the scenarios, or of the tortured functions, that reach it. */
  scenarios: string[];
}

/** A compiler's, linker's or settings file's complaint. */
export interface Problem {
  message: string;
  location?: Location;
}

export interface Failure {
  /** Names the cause and the cure. */
  message: string;
  problems: Problem[];
  /** The command that failed, and the end of its output. */
  command?: string;
  output?: string;
  /** Set when the request fits several programs: ask, and pass the answer as `program`. */
  choices?: string[];
}

export type Verdict = 'clean' | 'findings' | 'error' | 'incomplete';

export interface Report {
  version: 1;
  verdict: Verdict;
  points: { total: number; tried: number };
  timings: { buildMs: number; runMs: number; totalMs: number };
  findings: Finding[];
  /** Without its findings the verdict would be `incomplete`. A baseline or a merge needs to know. */
  incomplete?: boolean;
  /** Findings that a baseline accepts. They are not in `findings`, and do not count towards the verdict. */
  accepted?: Finding[];
  plainRuns: PlainRun[];
  denied: Denial[];
  notices: Notice[];
  /** Functions that were tortured one by one, and those that could not be called. */
  functions: { function: string; location: Location; inputs: number }[];
  skipped: { function: string; location: Location; reason: string }[];
  /** The programs that ran, with the workspace's sources and headers that they are made from. */
  programs: { name: string; files: string[] }[];
  /** Only with `TortureRequest.coverage`. */
  coverage?: CallCoverage[];
  shard?: Shard;
  /** Why the verdict is `error`. */
  error?: Failure;
}

/** Share `index` of `count`, from 1. */
export interface Shard {
  index: number;
  count: number;
}

/** Contents that stand in for files on disk, by workspace-relative path. */
export type Unsaved = ReadonlyMap<string, string | Buffer>;

/** Options left out come from `ordeal.json`, then from the defaults. */
export interface TortureRequest {
  /** Absolute, as the user names it: symbolic links are not resolved. */
  workspace: string;
  /** Absolute: the workspace itself, C files, headers, or one executable. */
  paths: string[];
  unsaved?: Unsaved;
  /** Narrow to one program or target, and to one of its scenarios. */
  program?: string;
  scenario?: string;
  /** Either of these replaces the configured scenarios with one. */
  args?: string[];
  stdin?: Buffer;
  families?: Family[];
  budgetSeconds?: number;
  exhaustive?: boolean;
  timeoutSeconds?: number;
  strict?: boolean;
  /** Torture all functions of the files, or the named ones, even if they are part of a program. */
  functions?: true | string[];
  seed?: number;
  poolRedzones?: boolean;
  /** Leave out the baseline that `ordeal.json` names. */
  ignoreBaseline?: boolean;
  /** Only ever set by a flag or a user-level setting. */
  unconfined?: boolean;
  jobs?: number;
  shard?: Shard;
  /** Points whose stacks pass through these lines go first. */
  first?: { file: string; fromLine: number; toLine: number }[];
  coverage?: boolean;
  /** The slowest way of making failure runs is `replay`; the default is `rollback`. All give the same findings. */
  strategy?: 'rollback' | 'fork' | 'replay';
}

export interface Progress {
  phase: 'building' | 'running' | 'failing';
  tried: number;
  total: number;
}

export interface Observer {
  /** Cancelling still yields a report, which is never `clean`. */
  signal?: AbortSignal;
  /** Called again, with the same id, when a finding gains triggers or changes severity. */
  onFinding?: (finding: Finding) => void;
  onProgress?: (progress: Progress) => void;
}

export interface ReplayOptions {
  /** The program traps as the failing call returns, and again at the fault. */
  stopAtFailure: boolean;
  /** Of several failures that lead to the finding, the one with this stack. */
  failingAt?: Location[];
  signal?: AbortSignal;
}

/** One finding's run, set up to be started again by hand or by a debugger. */
export interface Replay {
  finding: Finding;
  /** Put in front of a command (the program, a debugger or its adapter) to confine it. Empty when unconfined. */
  confinement: string[];
  program: string;
  args: string[];
  cwd: string;
  /** To be added to the program's environment, not the debugger's. */
  env: Record<string, string>;
  stdinFile: string;
  /** A folder that confined commands may write in. */
  scratch: string;
  /** Folders that the debug information names, and the workspace folders that they stand for. */
  sourceMap: Record<string, string>;
  /** Leads to the process to debug: which of the program's forks, from 1, then which of that child's, and so on. */
  forks: number[];
  dispose(): Promise<void>;
}
