// Runs that end without a verdict.
import os from 'node:os';
import type { Run } from './types';

/** Programs end themselves with these. */
const ORDINARY_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2', 'SIGPIPE', 'SIGALRM', 'SIGTERM'];

export function signalName(number: number): string {
  return Object.entries(os.constants.signals).find(([, value]) => value === number)?.[0] ?? `signal ${number}`;
}

/** How it died, if no fault says why. */
export function unexplainedDeath({ end }: Run): string | undefined {
  if (end?.signal === undefined || end.faulted || end.stopped || end.handedOver) return undefined;
  const name = signalName(end.signal);
  if (ORDINARY_SIGNALS.includes(name)) return undefined;
  return `it was killed by ${name === 'SIGXFSZ' ? 'the limit of 1 GiB on a file or output' : name}`;
}

/** Why nothing can be said of the run's end, if nothing can. */
export function whyNoVerdict(run: Run): string | undefined {
  const isUnsearched = run.faults.some(({ kind }) => kind === 'unsearched');
  const cause = 'it had no descriptor left, or a thread could not be stopped';
  return isUnsearched ? `leaks could not be looked for, since ${cause}` : unexplainedDeath(run);
}
