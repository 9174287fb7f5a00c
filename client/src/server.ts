// The language server's life. It is never started in an untrusted workspace, so nothing is built or run there.
import * as vscode from 'vscode';
import {
  ExecuteCommandRequest,
  LanguageClient,
  RevealOutputChannelOn,
  State,
  TransportKind,
} from 'vscode-languageclient/node';
import { notificationText } from '../../server/src/lsp/notification-text';
import {
  ChooseRequest,
  type InitializationOptions,
  type Memory,
  MemoryNotification,
  type Status,
  StatusNotification,
} from '../../server/src/lsp/protocol';
import { requireSupportedPlatform } from '../../server/src/platform';
import { printable } from '../../server/src/report/printable';
import { UserError } from '../../server/src/user-error';
import { linkToManual } from './manual';

const MEMORY_KEY = 'memory';
const IDLE: Status = { errors: 0, warnings: 0 };
// By name and not by language, because VS Code takes a header for C++.
const SOURCES = '**/*.{c,h}';
const BUILD_FILES = '**/{ordeal.json,Makefile,makefile,GNUmakefile,*.mk,CMakeLists.txt,meson.build}';

export function isSource({ scheme, path }: vscode.Uri): boolean {
  return scheme === 'file' && /\.[ch]$/.test(path);
}

/** Only the user's own settings count: a workspace must not be able to switch confinement off. */
export function runsUnconfined(): boolean {
  return vscode.workspace.getConfiguration('ordeal').inspect('runUnconfined')?.globalValue === true;
}

/** Throws a UserError where Ordeal must not run. */
export function requireAllowed(): void {
  requireSupportedPlatform();
  if (vscode.workspace.isTrusted) return;
  throw new UserError("Ordeal builds and runs this workspace's code, so it needs you to trust the workspace first.");
}

export class Server {
  readonly client: LanguageClient;
  status = IDLE;
  private readonly statusEmitter = new vscode.EventEmitter<void>();
  readonly onStatus = this.statusEmitter.event;

  constructor(context: vscode.ExtensionContext) {
    const watcher = vscode.workspace.createFileSystemWatcher(SOURCES);
    this.client = new LanguageClient(
      'ordeal',
      'Ordeal Server',
      { module: context.asAbsolutePath('dist/server.js'), transport: TransportKind.ipc },
      {
        documentSelector: [SOURCES, BUILD_FILES].map((pattern) => ({ scheme: 'file', pattern })),
        diagnosticCollectionName: 'ordeal',
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        synchronize: { fileEvents: watcher },
        initializationOptions: (): InitializationOptions => ({
          extension: true,
          unconfined: runsUnconfined(),
          memory: context.workspaceState.get<Memory>(MEMORY_KEY),
        }),
        middleware: { handleDiagnostics: (uri, diagnostics, next) => next(uri, diagnostics.map(linkToManual)) },
      },
    );
    context.subscriptions.push(
      watcher,
      this.statusEmitter,
      this.client.onNotification(StatusNotification, (status) => this.setStatus(status)),
      this.client.onNotification(
        MemoryNotification,
        (memory) => void context.workspaceState.update(MEMORY_KEY, memory),
      ),
      this.client.onRequest(ChooseRequest, async ({ question, choices }) => {
        const items = choices.map((choice) => ({ label: printable(choice), choice }));
        const picked = await vscode.window.showQuickPick(items, { placeHolder: notificationText(question) });
        return picked?.choice ?? null;
      }),
      this.client.onDidChangeState(({ newState }) => {
        // A new server knows nothing of the old one's diagnostics, and would never take them away.
        if (newState === State.Stopped) this.client.diagnostics?.clear();
        this.setStatus(IDLE);
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.startIfAllowed()),
      vscode.workspace.onDidChangeConfiguration(async (change) => {
        if (change.affectsConfiguration('ordeal.runUnconfined') && this.client.isRunning()) await this.restart();
      }),
    );
  }

  async startIfAllowed(): Promise<void> {
    if (process.platform === 'linux' && vscode.workspace.isTrusted) await this.client.start();
  }

  /** Also brings back a server that has died too often to be restarted by itself. */
  async ready(): Promise<LanguageClient> {
    requireAllowed();
    await this.client.start();
    return this.client;
  }

  async execute<T>(command: string, args: unknown[], token?: vscode.CancellationToken): Promise<T> {
    const client = await this.ready();
    return (await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args }, token)) as T;
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.ready();
  }

  async stop(): Promise<void> {
    if (this.client.isRunning()) await this.client.stop();
  }

  private setStatus(status: Status): void {
    this.status = status;
    this.statusEmitter.fire();
  }
}
