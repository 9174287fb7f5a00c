// Above functions, a way to torture them and the last result. Above failable calls, what their failure does.
import type { CodeLens, Command, Range } from 'vscode-languageserver';
import type { Finding, Location } from '../model';
import { printable } from '../report/printable';
import { fails } from '../report/verdict';
import { counted } from '../report/words';
import type { SourceFunction } from '../source/definitions';
import type { Context } from './context';
import { editorRange } from './edit-map';
import { type ReachedCall, reachedCalls } from './marks';
import { checkOf, offeredFunctions } from './outline';
import { isCSource } from './paths';
import { COMMANDS, EXTENSION_COMMANDS } from './protocol';
import { failed, type Result } from './results';
import { CONSEQUENCES, summary, tally } from './wording';

function label(title: string): Command {
  // VS Code would draw `$(name)` as an icon.
  return { title: printable(title).replaceAll('$(', '$ ('), command: '' };
}

/** What this result says of the function, if it speaks of it. */
function verdictOn({ name }: SourceFunction, identity: string | undefined, result: Result): string | undefined {
  const { report, snapshot, findings, check, anchor } = result;
  if (!report) return undefined;
  const isHere = (file: string): boolean => snapshot.identity(file) === identity;
  if (failed(result) && anchor && isHere(anchor.file) && name === (check.function ?? 'main')) return 'Not tested';
  if (name === 'main') {
    const isItsProgram = report.functions.length === 0 && report.programs.some(({ files }) => files.some(isHere));
    if (!isItsProgram || report.error) return undefined;
    return check.scenario === undefined ? summary(report) : `${check.scenario}: ${summary(report)}`;
  }
  const isThis = (one: { function: string; location: Location }): boolean =>
    one.function === name && isHere(one.location.file);
  const skipped = report.skipped.find(isThis);
  if (skipped) return `Skipped: ${skipped.reason}`;
  const called = report.functions.find(isThis);
  if (!called) return undefined;
  const found = tally(findings.filter(({ scenarios }) => scenarios.includes(name)));
  return `${found || (report.verdict === 'incomplete' ? 'Incomplete' : 'Clean')} · ${counted(called.inputs, 'input')}`;
}

async function functionLenses(context: Context, uri: string): Promise<CodeLens[]> {
  const identity = context.documents.identity(uri);
  const { file } = context.documents.place(uri);
  return (await offeredFunctions(context, uri)).flatMap((defined) => {
    const range = editorRange(defined.location);
    const check = checkOf(uri, defined);
    const lenses: CodeLens[] = [
      { range, command: { title: 'Torture', command: COMMANDS.torture, arguments: [check] } },
    ];
    for (const result of context.results.all) {
      const verdict = verdictOn(defined, identity, result);
      if (verdict === undefined) continue;
      const edited = result.snapshot.edits(file)?.editedLines.length ? ' · edited since' : '';
      const command = context.options.extension ? EXTENSION_COMMANDS.showReport : '';
      return [...lenses, { range, command: { ...label(verdict + edited), command } }];
    }
    return lenses;
  });
}

/**
 * Each failed call, and the call that led to it from the function with the bug: one wrapper may make every allocation.
 * A bug that needs no failure stands on its own line.
 */
function culprits({ triggers, stack, location }: Finding): { at: Location; trigger?: number }[] {
  if (triggers.length === 0) return [{ at: location }];
  const faulty = stack.find(({ file, line }) => file === location.file && line === location.line)?.function;
  return triggers.flatMap(({ stack: failed }, trigger) => {
    const inFaulty = failed.find((frame) => frame.function === faulty && frame.file === location.file);
    return [failed[0] ?? [], inFaulty ?? []].flat().map((at) => ({ at, trigger }));
  });
}

function consequenceLenses(context: Context, uri: string): CodeLens[] {
  const identity = context.documents.identity(uri);
  const lenses = new Map<string, CodeLens>();
  for (const { finding, result } of context.results.findings()) {
    const { snapshot } = result;
    const { kind, severity, id, location } = finding;
    // To exit at once is to survive.
    if (kind === 'unfreed' && severity === 'information') continue;
    const home = snapshot.uri(location.file);
    for (const { at, trigger } of culprits(finding)) {
      const range = snapshot.identity(at.file) === identity && snapshot.range(at);
      const title = CONSEQUENCES[kind] + (trigger === undefined ? '' : ' when this fails');
      if (!range || lenses.has(`${range.start.line} ${title}`)) continue;
      const command = context.options.extension
        ? {
            title: `${title} · Debug`,
            command: EXTENSION_COMMANDS.debugFinding,
            arguments: [{ uri: home, id, trigger }],
          }
        : label(title);
      lenses.set(`${range.start.line} ${title}`, { range, command });
    }
  }
  return [...lenses.values()];
}

/** A scenario that goes wrong with no failure has not been shown to survive any. Nor has one with a baselined bug. */
function mayHideBug({ result: { findings, report }, scenarios }: ReachedCall): boolean {
  return [...findings.filter(({ triggers }) => triggers.length === 0), ...(report?.accepted ?? [])].some(
    (finding) => fails(finding) && finding.scenarios.some((name) => scenarios.includes(name)),
  );
}

function survivalLens(calls: ReachedCall[]): CodeLens {
  const sum = (field: 'tried' | 'points'): number => calls.reduce((all, call) => all + call[field], 0);
  const isSound = !calls.some(mayHideBug);
  const rest = sum('points') - sum('tried');
  const parts = [
    ...(sum('tried') > 0 ? [`${counted(sum('tried'), 'failure')} ${isSound ? 'survived' : 'tried'}`] : []),
    ...(rest > 0 ? [`${rest} not tried`] : []),
  ];
  return { range: calls[0]!.range, command: label(parts.join(', ')) };
}

function callLenses(context: Context, uri: string): CodeLens[] {
  const consequences = consequenceLenses(context, uri);
  const hasConsequence = ({ start }: Range): boolean =>
    consequences.some(({ range }) => range.start.line === start.line);
  const survived = reachedCalls(context, uri).filter(({ range, points }) => points > 0 && !hasConsequence(range));
  const byLine = Map.groupBy(survived, ({ range }) => range.start.line);
  return [...consequences, ...byLine.values().map(survivalLens)];
}

export function provideLenses(context: Context): void {
  context.connection.onCodeLens(async ({ textDocument: { uri } }) => {
    const { codeLens } = context.settings;
    if (codeLens === 'off' || !isCSource(context.documents.identity(uri) ?? '')) return [];
    return [...(await functionLenses(context, uri)), ...(codeLens === 'all' ? callLenses(context, uri) : [])];
  });
}
