// The quick fixes for what is under the cursor.
import {
  type CodeAction,
  CodeActionKind,
  CodeActionTriggerKind,
  type Diagnostic,
  TextEdit,
} from 'vscode-languageserver';
import type { Finding, Location } from '../model';
import { printable } from '../report/printable';
import { withSyntaxTree } from '../source/parser';
import type { Context } from './context';
import { findingDiagnostics, noticeDiagnostics, type Placed, survivorDiagnostics } from './diagnostics';
import { indentation, lineEnding } from './fixes/layout';
import { nullCheckFix } from './fixes/null-check';
import { reallocFix } from './fixes/realloc';
import { releaseFix } from './fixes/release';
import type { FixInput } from './fixes/syntax';
import { callMarks } from './marks';
import { COMMANDS, EXTENSION_COMMANDS } from './protocol';
import type { ShownFinding } from './results';
import { programReport } from './scenario';
import type { Snapshot } from './snapshot';

const CODE_FIXES = [reallocFix, nullCheckFix, releaseFix];

function quickFix(title: string, diagnostic: Diagnostic | undefined, rest: Partial<CodeAction>): CodeAction {
  return { title: printable(title), kind: CodeActionKind.QuickFix, diagnostics: diagnostic && [diagnostic], ...rest };
}

/** A fix goes in the file of the finding or in that of a failed call. */
async function codeFixes(
  context: Context,
  { finding, result }: ShownFinding,
  diagnostic: Diagnostic,
): Promise<CodeAction[]> {
  const { snapshot } = result;
  const files = new Set([finding.location.file, ...finding.triggers.flatMap(({ stack }) => stack[0]?.file ?? [])]);
  for (const file of files) {
    const place = { workspace: snapshot.workspace, file };
    const text = context.documents.source(place)?.text ?? '';
    const range: FixInput['range'] = (location) => (location.file === file ? snapshot.range(location) : undefined);
    const fix = await withSyntaxTree(text, ({ rootNode: root }) =>
      CODE_FIXES.map((find) => find({ finding, root, text, range })).find((found) => found),
    );
    if (!fix) continue;
    const edit = { changes: { [context.documents.uri(place)]: fix.edits } };
    return [quickFix(fix.title, diagnostic, { edit, isPreferred: true })];
  }
  return [];
}

function commentAbove(context: Context, snapshot: Snapshot, location: Location, comment: string): CodeAction['edit'] {
  const at = snapshot.locate(location);
  const source = context.documents.source({ workspace: snapshot.workspace, file: location.file });
  if (!at || !source || location.line === 0) return undefined;
  const { line } = at.range.start;
  const above = source.lines[line - 1] ?? '';
  // A comment would cut a continued macro short.
  if (above.endsWith('\\') || above.trim() === comment) return undefined;
  const text = indentation(source.lines[line] ?? '') + comment + lineEnding(source.text);
  return { changes: { [at.uri]: [TextEdit.insert({ line, character: 0 }, text)] } };
}

function contractFixes(
  context: Context,
  snapshot: Snapshot,
  suggestion: Finding['suggestion'],
  diagnostic: Diagnostic,
): CodeAction[] {
  const comment = suggestion?.comment.trim();
  const edit = suggestion && commentAbove(context, snapshot, suggestion, comment!);
  return edit ? [quickFix(`State the contract: ${comment}`, diagnostic, { edit })] : [];
}

async function findingActions(
  context: Context,
  shown: ShownFinding,
  { uri, diagnostic }: Placed,
): Promise<CodeAction[]> {
  const { kind, id, location, suggestion } = shown.finding;
  const { snapshot } = shown.result;
  const ignore = commentAbove(context, snapshot, location, `// ordeal: ignore ${kind} on purpose`);
  const debug = { title: 'Debug this finding', command: EXTENSION_COMMANDS.debugFinding, arguments: [{ uri, id }] };
  return [
    ...(await codeFixes(context, shown, diagnostic)),
    ...contractFixes(context, snapshot, suggestion, diagnostic),
    ...(context.options.extension ? [quickFix(debug.title, diagnostic, { command: debug })] : []),
    ...(ignore ? [quickFix(`Ignore this ${kind} with a comment`, diagnostic, { edit: ignore })] : []),
  ];
}

function addScenario(title: string, uri: string, diagnostic?: Diagnostic): CodeAction {
  return quickFix(title, diagnostic, { command: { title, command: COMMANDS.addScenario, arguments: [uri] } });
}

export function provideCodeActions(context: Context): void {
  const { connection, documents, results } = context;
  connection.onCodeAction(async ({ textDocument: { uri }, range, context: { triggerKind } }) => {
    const identity = documents.identity(uri);
    const touches = ({ start, end }: typeof range): boolean =>
      start.line <= range.end.line && range.start.line <= end.line;
    const isHere = (at: Placed): boolean => documents.identity(at.uri) === identity && touches(at.diagnostic.range);
    const actions: CodeAction[] = [];
    for (const shown of results.findings()) {
      for (const at of findingDiagnostics(shown).filter(isHere))
        actions.push(...(await findingActions(context, shown, at)));
    }
    for (const result of results.all) {
      for (const notice of result.report?.notices ?? []) {
        for (const { diagnostic } of noticeDiagnostics(result, notice).filter(isHere)) {
          actions.push(...contractFixes(context, result.snapshot, notice.suggestion, diagnostic));
          if (notice.code === 'usage')
            actions.push(addScenario('Add a scenario with arguments', result.check.uri, diagnostic));
        }
      }
    }
    for (const mutation of context.mutations.values()) {
      const unreached = mutation.survivors.filter(({ status }) => status === 'unreached');
      const here = unreached.flatMap((mutant) => survivorDiagnostics(mutation, mutant)).find(isHere);
      if (here)
        return [...actions, addScenario('Add a scenario that reaches this line', mutation.uri, here.diagnostic)];
    }
    // Only when asked, so that no light bulb covers the gutter's marks.
    const isAsked = triggerKind !== CodeActionTriggerKind.Automatic;
    if (isAsked && programReport(context, uri) && (await callMarks(context, uri)).unreached.some(touches)) {
      actions.push(addScenario('Add a scenario that reaches this call', uri));
    }
    return actions;
  });
}
