// Findings, build problems and notices, on their lines.
import { type Diagnostic, DiagnosticSeverity, type Location as EditorLocation } from 'vscode-languageserver';
import { URI } from 'vscode-uri';
import { asset } from '../assets';
import type { Finding, Location, Notice, Severity } from '../model';
import type { Mutant } from '../mutate/model';
import { survivorSentence } from '../mutate/words';
import { printable, printableOutput } from '../report/printable';
import type { Context } from './context';
import type { Mutation } from './mutation';
import { sendStatus } from './progress';
import { failed, type Result, type ShownFinding } from './results';

/** Lets findings that arrive together, and keystrokes, share one update. */
const PUBLISH_DELAY_MS = 25;
const OUTPUT_LINES = 12;
const SEVERITIES: Record<Severity, DiagnosticSeverity> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  information: DiagnosticSeverity.Information,
};
/** These mean that the user believes something to be tested, or stated, which is not. */
const WARNING_NOTICES: Notice['code'][] = ['usage', 'lost', 'bad-comment'];

export interface Placed {
  uri: string;
  diagnostic: Diagnostic;
}

function placed(at: EditorLocation | undefined, rest: Omit<Diagnostic, 'range'> & { message: string }): Placed[] {
  if (!at) return [];
  return [
    { uri: at.uri, diagnostic: { ...rest, range: at.range, source: 'ordeal', message: printableOutput(rest.message) } },
  ];
}

/** The story, and then the other failed calls that lead to the same end. */
function related({ related, triggers }: Finding): { location: Location; message: string }[] {
  const lineOf = ({ file, line }: Location): string => `${file}:${line}`;
  const told = new Set(related.filter(({ role }) => role === 'failed').map(({ location }) => lineOf(location)));
  const others = triggers.flatMap(({ call, stack: [location] }) => {
    if (!location || told.has(lineOf(location))) return [];
    told.add(lineOf(location));
    return [{ location, message: `Also when ${call} fails here` }];
  });
  return [...related, ...others];
}

export function findingDiagnostics({ finding, result: { snapshot } }: ShownFinding): Placed[] {
  const { kind, severity, message, location } = finding;
  return placed(snapshot.locate(location), {
    message,
    severity: SEVERITIES[severity],
    code: kind,
    codeDescription: { href: URI.file(asset('../docs/findings.md')).with({ fragment: kind }).toString() },
    relatedInformation: related(finding).flatMap((step) => {
      const at = snapshot.locate(step.location);
      return at ? [{ location: at, message: printable(step.message) }] : [];
    }),
  });
}

export function noticeDiagnostics({ snapshot, anchor }: Result, { code, message, location }: Notice): Placed[] {
  const at = location ?? anchor;
  const severity = SEVERITIES[WARNING_NOTICES.includes(code) ? 'warning' : 'information'];
  return placed(at && snapshot.locate(at), { message, code, severity });
}

function failureDiagnostics({ report, snapshot, anchor }: Result): Placed[] {
  if (!report?.error || !anchor) return [];
  const { message, problems, command, output } = report.error;
  const common = { severity: DiagnosticSeverity.Error, code: 'build' };
  const located = problems.filter(({ location }) => location && snapshot.sources.get(location.file));
  if (located.length > 0) {
    return located.flatMap(({ location, message }) => placed(snapshot.locate(location!), { ...common, message }));
  }
  const details = problems.length > 0 ? problems.map(({ message }) => message) : (output?.trim().split('\n') ?? []);
  const lines = [message, ...details.slice(-OUTPUT_LINES), ...(command ? [`Command: ${command}`] : [])];
  return placed(snapshot.locate(anchor), { ...common, message: lines.join('\n') });
}

function denialDiagnostics({ report, snapshot, anchor }: Result): Placed[] {
  if (report?.verdict !== 'incomplete' || !anchor) return [];
  return report.denied.flatMap(({ call, subject }) =>
    placed(snapshot.locate(anchor), {
      message: `Confinement denied ${call}${subject && ` of ${subject}`}.`,
      code: 'denied',
      severity: DiagnosticSeverity.Warning,
    }),
  );
}

export function survivorDiagnostics({ snapshot }: Mutation, mutant: Mutant): Placed[] {
  const hint = { message: survivorSentence(mutant), code: 'survivor', severity: DiagnosticSeverity.Hint };
  return placed(snapshot.locate(mutant.location), hint);
}

function allDiagnostics({ results, mutations }: Context): Map<string, Diagnostic[]> {
  const others = results.all.flatMap((result) => [
    ...(failed(result) ? failureDiagnostics(result) : []),
    ...denialDiagnostics(result),
    ...(result.report?.notices ?? []).flatMap((notice) => noticeDiagnostics(result, notice)),
  ]);
  // Programs that share a file share its compile errors and notices.
  const distinct = new Map(others.map((entry) => [JSON.stringify(entry), entry])).values();
  const hints = [...mutations.values()].flatMap((one) =>
    one.survivors.flatMap((mutant) => survivorDiagnostics(one, mutant)),
  );
  const byUri = new Map<string, Diagnostic[]>();
  for (const { uri, diagnostic } of [...results.findings().flatMap(findingDiagnostics), ...distinct, ...hints]) {
    if (!byUri.has(uri)) byUri.set(uri, []);
    byUri.get(uri)!.push(diagnostic);
  }
  return byUri;
}

/** Keeps the editor up to date. The function that it returns sends at once whatever is waiting. */
export function publishDiagnostics(context: Context): () => void {
  const { connection, documents, events } = context;
  const sent = new Map<string, string>();
  let timer: NodeJS.Timeout | undefined;
  let resultsChanged = false;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    const current = allDiagnostics(context);
    for (const uri of new Set([...sent.keys(), ...current.keys()])) {
      const diagnostics = current.get(uri) ?? [];
      const json = JSON.stringify(diagnostics);
      if (sent.get(uri) !== json) context.inBackground(connection.sendDiagnostics({ uri, diagnostics }));
      if (diagnostics.length > 0) sent.set(uri, json);
      else sent.delete(uri);
    }
    sendStatus(context);
    if (resultsChanged && context.capabilities.workspace?.codeLens?.refreshSupport) {
      context.inBackground(connection.sendRequest('workspace/codeLens/refresh'));
    }
    resultsChanged = false;
  }

  const schedule = (): void => void (timer ??= setTimeout(flush, PUBLISH_DELAY_MS));
  const textChanged = (): void => (context.results.all.length + context.mutations.size > 0 ? schedule() : undefined);
  for (const event of ['results', 'settings'] as const) {
    events.on(event, () => {
      resultsChanged = true;
      schedule();
    });
  }
  events.on('settled', () => {
    resultsChanged = true;
    flush();
  });
  documents.open.onDidChangeContent(textChanged);
  documents.open.onDidClose(({ document }) => {
    // Some editors forget the diagnostics of a file that they close.
    if (sent.has(document.uri)) sent.set(document.uri, '');
    textChanged();
  });
  connection.onDidChangeWatchedFiles(textChanged);
  return flush;
}
