// The terminal report, in the manner of a compiler.
import type { Failure, PlainRun, Report, Severity } from '../model';
import { excerpt } from './excerpt';
import { printable } from './printable';
import { findingLines, suggestionLines } from './text-finding';
import { headline, joinParagraphs, paint, quoted, type TextStyle, type Tone } from './text-style';
import { isIncomplete } from './verdict';
import { counted, denialSentence, duration, skipSentence } from './words';

const BRIEF_ITEMS = 10;
const SEVERITY_NOUNS: [Severity, string][] = [
  ['error', 'error'],
  ['warning', 'warning'],
  ['information', 'remark'],
];

const andMore = (count: number, noun: string): string => `and ${counted(count, noun)}, which --verbose lists`;

function brief(style: TextStyle, lines: string[], noun: string): string[] {
  if (style.detail === 'verbose' || lines.length <= BRIEF_ITEMS + 1) return lines;
  return [...lines.slice(0, BRIEF_ITEMS), andMore(lines.length - BRIEF_ITEMS, noun)];
}

export function failureLines(style: TextStyle, { message, problems, command, output, choices }: Failure): string[] {
  const [first = '', ...rest] = message.split('\n');
  // The problems are what matters in a tool's output.
  const showTool = style.detail === 'verbose' || !problems.some((problem) => problem.location);
  return [
    ...problems.flatMap(({ message, location }) => [
      headline(style, location, 'error', message),
      ...(location ? excerpt(style, location, 'error') : []),
    ]),
    headline(style, undefined, 'error', first),
    ...rest.map((line) => `  ${printable(line)}`),
    ...(choices ?? []).map((choice) => printable(`  --program ${choice}`)),
    ...(showTool ? [...quoted(style, 'command', command), ...quoted(style, 'output', output)] : []),
  ];
}

function noteLines(style: TextStyle, { notices, denied, skipped, error }: Report): string[] {
  const denials = denied.map((denial) => headline(style, undefined, 'note', denialSentence(denial)));
  // If nothing else was left, the error lists them.
  const skips = error ? [] : skipped.map((skip) => headline(style, skip.location, 'note', skipSentence(skip)));
  return [
    ...notices.flatMap(({ location, message, suggestion }) => [
      headline(style, location, 'note', message),
      ...suggestionLines(style, suggestion),
    ]),
    ...brief(style, denials, 'more denial'),
    ...brief(style, skips, 'more skipped function'),
  ];
}

function runName({ program, scenario }: PlainRun, { plainRuns }: Report): string {
  return plainRuns.length > 1 && scenario !== program ? `${program} (${scenario})` : program;
}

function outputLines(style: TextStyle, report: Report): string[] {
  return report.plainRuns.flatMap((run) => [
    ...quoted(style, `standard output of ${runName(run, report)}`, run.stdout),
    ...quoted(style, `standard error of ${runName(run, report)}`, run.stderr),
  ]);
}

function outcome(report: Report): [Tone, string] {
  const counts = SEVERITY_NOUNS.flatMap(([severity, noun]) => {
    const count = report.findings.filter((finding) => finding.severity === severity).length;
    return count > 0 ? [counted(count, noun)] : [];
  });
  if (report.accepted?.length) counts.push(`${report.accepted.length} accepted by the baseline`);
  if (report.verdict === 'clean') return ['good', ['clean', ...counts].join(', ')];
  const words = isIncomplete(report) ? ['incomplete', ...counts] : counts;
  return [report.verdict === 'findings' ? 'error' : 'warning', words.join(', ')];
}

function totals(runs: PlainRun[]): string {
  const sum = (field: 'allocations' | 'frees' | 'bytes'): number => runs.reduce((all, run) => all + run[field], 0);
  return [counted(sum('allocations'), 'allocation'), counted(sum('frees'), 'free'), counted(sum('bytes'), 'byte')].join(
    ', ',
  );
}

function closingLines(style: TextStyle, report: Report): string[] {
  const { plainRuns, points, functions, shard } = report;
  const inputs = functions.reduce((all, tortured) => all + tortured.inputs, 0);
  const runs = plainRuns.map((run) => printable(`plain run: ${runName(run, report)} ${run.ending}`));
  const facts = [
    `${shard ? `shard ${shard.index}/${shard.count} ` : ''}tried ${points.tried} of ${counted(points.total, 'point')} in ${duration(report.timings.totalMs)}`,
    ...(functions.length > 0
      ? [`called ${counted(functions.length, 'function')} with ${counted(inputs, 'input')}`]
      : []),
    ...(plainRuns.length > 0 ? [`with no failure: ${totals(plainRuns)}`] : []),
  ];
  return [...brief(style, runs, 'more plain run'), `ordeal: ${paint(style, ...outcome(report))}; ${facts.join('; ')}`];
}

export function renderText(report: Report, style: TextStyle): string {
  const severalRuns = report.plainRuns.length > 1 || report.functions.length > 0;
  const remarks = report.findings.filter(({ severity }) => severity === 'information');
  const isBrief = style.detail !== 'verbose' && remarks.length > BRIEF_ITEMS + 1;
  const hidden = new Set(isBrief ? remarks.slice(BRIEF_ITEMS) : []);
  const paragraphs = report.findings
    .filter((finding) => !hidden.has(finding))
    .map((finding) => findingLines(style, finding, severalRuns));
  if (isBrief) paragraphs.push([andMore(hidden.size, 'more remark')]);
  if (style.detail === 'verbose') paragraphs.push(outputLines(style, report));
  if (style.detail !== 'quiet') paragraphs.push(noteLines(style, report));
  if (report.error) paragraphs.push(failureLines(style, report.error));
  else if (style.detail !== 'quiet') paragraphs.push(closingLines(style, report));
  return joinParagraphs(paragraphs);
}
