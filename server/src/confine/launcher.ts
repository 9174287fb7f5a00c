import { asset } from '../assets';
import type { Denial } from '../model';
import { UserError } from '../user-error';

export interface Confinement {
  /** Folders and files that may be changed. Each must exist. */
  writable: string[];
  network: boolean;
  unconfined: boolean;
}

export interface LaunchOptions {
  cwd?: string;
  /** The command inherits a lane's descriptors; see native/shared/supervision.h. */
  channel?: boolean;
  /** Records for `parseSupervisorReport` go to FD_REPORT. */
  report?: boolean;
  /** LD_PRELOAD for the command, but not for the launcher. */
  preload?: string;
}

export interface SupervisorReport {
  denied: Denial[];
  /** Real paths under the writable ones that a call was about to create, change, rename or remove. */
  touched: string[];
  /** One sentence for each limit that was hit. */
  limits: string[];
  /** Why the launcher could not start the command. */
  failure?: string;
}

export interface ConfinedResult {
  /** 128 plus the signal's number if one ended the command; 127 if there is no such command. */
  exitCode: number;
  /** Standard output and standard error, merged. */
  output: string;
  report: SupervisorReport;
}

export interface KernelSupport {
  canConfine: boolean;
  /** What is missing, if the kernel cannot confine. */
  reason?: string;
  /** 0 without Landlock. */
  landlockAbi: number;
  seccompNotification: boolean;
}

const LAUNCHER = asset('ordeal-launcher');
const RECORD = /([^\0]*)\0([^\0]*)\0([^\0]*)\0/gy;
// A name that is not UTF-8 cannot be given as a string, so its folder stands for it.
const FROM_UNDECODABLE_NAME = /\/[^/]*\uFFFD.*/s;

function launcherFlags(confinement: Confinement, options: LaunchOptions): string[] {
  return [
    `--owner=${process.pid}`,
    ...confinement.writable.map((path) => `--write=${path}`),
    ...(confinement.network ? ['--network'] : []),
    ...(confinement.unconfined ? ['--unconfined'] : []),
    ...(options.cwd ? [`--cwd=${options.cwd}`] : []),
    ...(options.channel ? ['--channel'] : []),
    ...(options.report ? ['--report'] : []),
    ...(options.preload ? [`--preload=${options.preload}`] : []),
  ];
}

/** The words to put in front of a command. They work only while this process lives. */
export function launcherCommand(confinement: Confinement, options: LaunchOptions = {}): string[] {
  return [LAUNCHER, ...launcherFlags(confinement, options), '--'];
}

/** Reads records of three NUL-terminated fields: kind, call and subject. Repeats and an unfinished record are dropped. */
export function parseSupervisorReport(bytes: Uint8Array): SupervisorReport {
  const report: SupervisorReport = { denied: [], touched: [], limits: [] };
  const seen = new Set<string>();
  for (const [record, kind, call = '', subject = ''] of Buffer.from(bytes).toString().matchAll(RECORD)) {
    if (seen.has(record)) continue;
    seen.add(record);
    if (kind === 'denied') report.denied.push({ call, subject });
    else if (kind === 'touched') report.touched.push(subject.replace(FROM_UNDECODABLE_NAME, ''));
    else if (kind === 'limit') report.limits.push(subject);
    else if (kind === 'failure') report.failure = subject;
  }
  return report;
}

/** Runs a tool to its end. Throws the signal's reason if cancelled, and a UserError if the tool cannot be confined. */
export async function runConfined(
  confinement: Confinement,
  command: string,
  args: string[],
  { cwd, env, signal }: { cwd?: string; env?: NodeJS.ProcessEnv; signal?: AbortSignal } = {},
): Promise<ConfinedResult> {
  const { execa } = await import('execa');
  signal?.throwIfAborted();
  const flags = [...launcherFlags(confinement, { cwd }), '--report=3', '--merge-output'];
  const result = await execa(LAUNCHER, [...flags, '--', command, ...args], {
    env,
    cancelSignal: signal,
    stdio: ['ignore', 'pipe', 'ignore', 'pipe'],
    encoding: 'buffer',
    stripFinalNewline: false,
    reject: false,
    // The launcher watches this process itself, and must stay alive to end what it started.
    cleanup: false,
    forceKillAfterDelay: false,
  });
  signal?.throwIfAborted();
  if (result.isMaxBuffer) throw new UserError(`${command} was stopped because it printed more than 100 MB.`);
  if (result.exitCode === undefined) throw new UserError(`Could not run ${command}: ${result.shortMessage}`);
  const report = parseSupervisorReport(result.stdio[3]);
  if (report.failure) throw new UserError(report.failure);
  return { exitCode: result.exitCode, output: new TextDecoder().decode(result.stdout), report };
}

export async function probeKernel(): Promise<KernelSupport> {
  const { execa } = await import('execa');
  const { stdout } = await execa(LAUNCHER, ['--probe']);
  return JSON.parse(stdout) as KernelSupport;
}
