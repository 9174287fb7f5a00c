import { counted } from '../report/words';
import type { Mutant, MutationReport } from './model';

export function isSurvivor({ status }: Mutant): boolean {
  return status === 'reached' || status === 'unreached';
}

export function survivorSentence({ description, operator, status, remark }: Mutant): string {
  const start = `${description[0]!.toUpperCase()}${description.slice(1)}`;
  const isCheck = operator === 'drop-null-check';
  if (status === 'unreached')
    return `${start} goes unnoticed: ${isCheck ? 'no run has NULL here' : 'it is never reached'}. Add a scenario.`;
  if (remark === 'unfreed') return `${start} leaves a block reachable at exit, which only strict mode warns of.`;
  if (remark) return `${start} gives only a remark: ${remark}.`;
  return `${start} goes unnoticed, although ${isCheck ? 'a run has NULL here' : 'it is reached'}.`;
}

export function scoreSentence({ score, counts, minScore, verdict }: MutationReport): string {
  const { killed, reached, unreached, invalid, untested } = counts;
  const minimum = verdict === 'failed' ? `, below the minimum of ${minScore}%` : '';
  return [
    ...(verdict === 'incomplete' ? ['incomplete'] : []),
    ...(score === null
      ? ['no mutant was tested']
      : [
          `score ${score}%${minimum}`,
          `killed ${killed} of ${counted(killed + reached + unreached + untested, 'mutant')}`,
        ]),
    ...(reached > 0 ? [`${reached} survived although reached`] : []),
    ...(unreached > 0 ? [`${unreached} never reached`] : []),
    ...(untested > 0 ? [`${untested} not tested`] : []),
    ...(invalid > 0 ? [`${invalid} more not compiled`] : []),
  ].join('; ');
}
