import { type Mutant, type MutationReport, type Status, STATUSES } from './model';

type Scored = Pick<MutationReport, 'verdict' | 'score' | 'counts' | 'minScore'>;

export const MUTATION_EXIT_STATUS: Record<MutationReport['verdict'], number> = {
  passed: 0,
  failed: 1,
  error: 2,
  incomplete: 3,
};

export function scored(mutants: Pick<Mutant, 'status'>[], minScore: number | undefined, isWhole: boolean): Scored {
  const count = (status: Status): number => mutants.filter((mutant) => mutant.status === status).length;
  const counts = Object.fromEntries(STATUSES.map((status) => [status, count(status)])) as Record<Status, number>;
  const valid = mutants.length - counts.invalid;
  const score = valid > 0 ? Math.floor((counts.killed * 1000) / valid) / 10 : null;
  if (!isWhole || counts.untested > 0 || valid === 0) return { verdict: 'incomplete', score, minScore, counts };
  const falls = minScore !== undefined && (counts.killed * 100) / valid < minScore;
  return { verdict: falls ? 'failed' : 'passed', score, minScore, counts };
}
