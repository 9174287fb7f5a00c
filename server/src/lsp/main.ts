// The language server. Its transport is named on the command line: --stdio or --node-ipc.
import {
  CodeActionKind,
  createConnection,
  DidChangeConfigurationNotification,
  type ServerCapabilities,
  TextDocumentSyncKind,
} from 'vscode-languageserver/node';
import { expectManyParses } from '../source/parser';
import { provideCodeActions } from './code-actions';
import { provideCommands } from './commands';
import { Context, type Settings } from './context';
import { provideDebugRuns } from './debugging';
import { publishDiagnostics } from './diagnostics';
import { provideHovers } from './hover';
import { provideLenses } from './lenses';
import { callMarks } from './marks';
import { checkOnSave } from './on-save';
import { testsIn } from './outline';
import { pathOf, relativeInside } from './paths';
import { CallsRequest, COMMANDS, type InitializationOptions, TestsRequest } from './protocol';
import { OVERTAKEN } from './queue';
import { restWhenQuiet } from './rest';

expectManyParses();
const connection = createConnection();
const context = new Context(connection);
const { documents } = context;

function foldersOf(named: { uri: string }[]): string[] {
  return named.flatMap(({ uri }) => pathOf(uri) ?? []);
}

function capabilities(): ServerCapabilities {
  return {
    textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
    codeLensProvider: {},
    hoverProvider: true,
    codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
    // The extension registers these commands itself, since they have to answer where no server runs.
    executeCommandProvider: context.options.extension ? undefined : { commands: Object.values(COMMANDS) },
    workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
  };
}

async function readSettings(pushed?: unknown): Promise<void> {
  const canPull = context.capabilities.workspace?.configuration;
  const given = (canPull ? await connection.workspace.getConfiguration('ordeal') : pushed) as Partial<Settings> | null;
  context.settings = { runOnSave: given?.runOnSave !== false, codeLens: given?.codeLens ?? 'all' };
  context.events.emit('settings');
}

connection.onInitialize(({ capabilities: offered, initializationOptions, workspaceFolders, rootUri }) => {
  context.capabilities = offered;
  context.options = (initializationOptions ?? {}) as InitializationOptions;
  documents.editorFolders = foldersOf(workspaceFolders ?? (rootUri ? [{ uri: rootUri }] : []));
  context.watches.restore();
  return { capabilities: capabilities(), serverInfo: { name: 'ordeal' } };
});

connection.onInitialized(() => {
  const { workspace } = context.capabilities;
  if (workspace?.didChangeConfiguration?.dynamicRegistration) {
    context.inBackground(connection.client.register(DidChangeConfigurationNotification.type, { section: 'ordeal' }));
  }
  if (workspace?.workspaceFolders) {
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      const gone = foldersOf(removed);
      documents.editorFolders = [...documents.editorFolders.filter((one) => !gone.includes(one)), ...foldersOf(added)];
      forgetFolders(gone);
    });
  }
  if (workspace?.configuration) context.inBackground(readSettings());
});

function forgetFolders(folders: string[]): void {
  const isInside = ({ check }: { check: { uri: string } }): boolean =>
    folders.some((folder) => relativeInside(folder, pathOf(check.uri)!) !== undefined);
  for (const { snapshot } of context.results.all.filter(isInside)) context.queue.overtake(snapshot.workspace);
  context.watches.remove(isInside);
  context.results.remove(isInside);
  for (const [file, mutation] of context.mutations) if (isInside({ check: mutation })) context.mutations.delete(file);
  context.events.emit('results');
}

connection.onDidChangeConfiguration(({ settings }) => {
  context.inBackground(readSettings((settings as { ordeal?: unknown } | null)?.ordeal));
});
connection.onRequest(CallsRequest, ({ uri }) => callMarks(context, uri));
connection.onRequest(TestsRequest, ({ uri }) => testsIn(context, uri));

provideCommands(context, publishDiagnostics(context));
provideLenses(context);
provideHovers(context);
provideCodeActions(context);
checkOnSave(context);
restWhenQuiet(context);
const endDebugRuns = provideDebugRuns(context);

connection.onShutdown(async () => {
  await Promise.all([context.queue.cancelAll(OVERTAKEN), endDebugRuns()]);
});
documents.open.listen(connection);
connection.listen();
