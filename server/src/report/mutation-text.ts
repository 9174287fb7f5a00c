// The terminal report of a mutation run: the killed first, so that the survivors stay on the screen.
import type { Mutant, MutationReport, Status } from '../mutate/model';
import { scoreSentence, survivorSentence } from '../mutate/words';
import { printable } from './printable';
import { failureLines } from './text';
import { type Detail, headline, joinParagraphs, paint, place, type TextStyle, type Tone } from './text-style';

const MAX_DIFF_LENGTH = 200;
const SECTIONS: { status: Status; title: string; tone: Tone; shownWhen: Detail[] }[] = [
  { status: 'invalid', title: 'Not compiled, and not counted', tone: 'faint', shownWhen: ['verbose'] },
  { status: 'untested', title: 'Not tested', tone: 'warning', shownWhen: ['verbose'] },
  { status: 'killed', title: 'Killed', tone: 'good', shownWhen: ['normal', 'verbose'] },
  { status: 'unreached', title: 'Survived, never reached', tone: 'warning', shownWhen: ['quiet', 'normal', 'verbose'] },
  {
    status: 'reached',
    title: 'Survived, although reached',
    tone: 'warning',
    shownWhen: ['quiet', 'normal', 'verbose'],
  },
];

function outcomeOf(style: TextStyle, mutant: Mutant): string {
  const { description, killedBy, status } = mutant;
  if (status === 'reached' || status === 'unreached') return survivorSentence(mutant);
  if (!killedBy) return description;
  return `${description}: ${killedBy.kind} at ${place(style, killedBy.location)}, in "${killedBy.scenario}"`;
}

/** A generated line is cut down to the part around the change. */
function diffLines({ before, after }: Mutant['diff']): string[] {
  const common = before.split('').findIndex((character, index) => character !== after[index]);
  const from = before.length > MAX_DIFF_LENGTH ? Math.max(common - MAX_DIFF_LENGTH / 2, 0) : 0;
  const cut = (text: string): string =>
    `${from > 0 ? '...' : ''}${text.slice(from, from + MAX_DIFF_LENGTH)}${text.length > from + MAX_DIFF_LENGTH ? '...' : ''}`;
  return [`    - ${cut(before)}`, `    + ${cut(after)}`].map((line) => line.replaceAll('\t', ' '));
}

function mutantLines(style: TextStyle, mutant: Mutant): string[] {
  return [
    `${paint(style, 'strong', `${place(style, mutant.location)}:`)} ${printable(outcomeOf(style, mutant))}`,
    ...diffLines(mutant.diff).map((line) => paint(style, 'faint', line)),
  ];
}

export function renderMutationText(report: MutationReport, style: TextStyle): string {
  if (report.error) return joinParagraphs([failureLines(style, report.error)]);
  const paragraphs = SECTIONS.map(({ status, title, tone, shownWhen }) => {
    const mutants = report.mutants.filter((mutant) => mutant.status === status);
    if (mutants.length === 0 || !shownWhen.includes(style.detail)) return [];
    return [paint(style, tone, `${title} (${mutants.length}):`), ...mutants.flatMap((one) => mutantLines(style, one))];
  });
  if (style.detail !== 'quiet')
    paragraphs.push(report.notices.map(({ location, message }) => headline(style, location, 'note', message)));
  paragraphs.push([`ordeal: ${paint(style, report.verdict === 'passed' ? 'strong' : 'error', scoreSentence(report))}`]);
  return joinParagraphs(paragraphs);
}
