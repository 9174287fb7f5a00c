// The short phrases of lenses, the status bar and messages.
import type { Finding, Kind, Progress, Report } from '../model';
import { counted, skipSentence } from '../report/words';

/** Completes "… when this fails". */
export const CONSEQUENCES: Record<Kind, string> = {
  leak: 'leaks',
  unfreed: 'leaves memory unfreed',
  'fd-leak': 'leaks a descriptor',
  overrun: 'overruns a buffer',
  underrun: 'underruns a buffer',
  'use-after-free': 'uses freed memory',
  'double-free': 'frees twice',
  'invalid-free': 'frees a bad pointer',
  uninit: 'reads unwritten memory',
  'null-deref': 'dereferences NULL',
  crash: 'crashes',
  abort: 'aborts',
  hang: 'hangs',
  'stray-signal': 'signals other processes',
  stash: 'keeps a borrowed pointer',
  'const-write': 'writes through const',
  'silent-failure': 'goes wrong silently',
};

export function progressText({ phase, tried, total }: Progress): string {
  return phase === 'failing' ? `${tried} of ${total}` : phase;
}

/** "2 errors, 1 warning", or nothing. */
export function tally(findings: Finding[]): string {
  return (['error', 'warning'] as const)
    .flatMap((severity) => {
      const count = findings.filter((finding) => finding.severity === severity).length;
      return count > 0 ? [counted(count, severity)] : [];
    })
    .join(', ');
}

export function summary({ verdict, findings, points, notices, skipped, error }: Report): string {
  if (error && skipped.length === 1) return skipSentence(skipped[0]!);
  if (error) return error.message;
  const tried = `${points.tried} of ${counted(points.total, 'failure')} tried`;
  if (verdict === 'findings') return `${tally(findings)} · ${tried}`;
  if (notices.some(({ code }) => code === 'usage')) return 'Not tested: it needs arguments';
  return `${verdict === 'clean' ? 'Clean' : 'Incomplete'} · ${tried}`;
}
