// The survivors of a mutation run as a SARIF 2.1.0 log.
import type * as Sarif from 'sarif';
import type { MutationReport } from '../mutate/model';
import { isSurvivor, survivorSentence } from '../mutate/words';
import { message, notifications, physicalLocation, sarifLog, type SourceRoot } from './sarif';

const RULES = {
  reached: 'A bug that is planted here goes unnoticed, although the code runs.',
  unreached: 'A bug that is planted here goes unnoticed, because no scenario reaches the code.',
};

export function renderMutationSarif(report: MutationReport, root?: SourceRoot): Sarif.Log {
  const { verdict, score, minScore, counts } = report;
  const rules = Object.entries(RULES).map(([status, text]): Sarif.ReportingDescriptor => ({
    id: `mutant-${status}`,
    shortDescription: { text },
    fullDescription: { text },
    help: { text: `${text} ordeal mutate lists each planted bug.` },
    defaultConfiguration: { level: 'note' },
  }));
  const results = report.mutants.filter(isSurvivor).map((mutant): Sarif.Result => ({
    ruleId: `mutant-${mutant.status}`,
    level: 'note',
    message: message(survivorSentence(mutant)),
    locations: [{ physicalLocation: physicalLocation(mutant.location, root) }],
    partialFingerprints: { 'ordealMutant/v1': mutant.id },
    properties: { operator: mutant.operator, diff: mutant.diff },
  }));
  const executionSuccessful = verdict === 'passed' || verdict === 'failed';
  return sarifLog(rules, root, {
    invocations: [{ executionSuccessful, toolExecutionNotifications: notifications(report, root) }],
    ...(verdict !== 'error' && { results }),
    properties: { verdict, score, minScore, counts },
  });
}
