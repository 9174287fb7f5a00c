import type { Denial, Report } from '../model';

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function denialSentence({ call, subject }: Denial): string {
  return `Confinement denied ${call}${subject && `: ${subject}`}`;
}

export function skipSentence(skip: Report['skipped'][number]): string {
  return `${skip.function} was skipped: ${skip.reason}`;
}
