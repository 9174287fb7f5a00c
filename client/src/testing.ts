// The Testing view: the targets and scenarios of each ordeal.json, and the program and functions of each C file.
import * as vscode from 'vscode';
import { type Check, COMMANDS, type Outcome, type TestNode, TestsRequest } from '../../server/src/lsp/protocol';
import { printable } from '../../server/src/report/printable';
import { debugFinding } from './debugging';
import { isSource, type Server } from './server';
import { showError } from './user-command';

const FILES = '**/{*.c,ordeal.json}';
/** Files beyond these are listed when they are opened. */
const LISTED_FILES = 500;

class TestTree {
  readonly controller = vscode.tests.createTestController('ordeal', 'Ordeal');
  readonly checks = new WeakMap<vscode.TestItem, Check>();

  constructor(private readonly server: Server) {
    this.controller.resolveHandler = (item) => (item ? this.resolve(item) : this.listFiles());
    this.controller.refreshHandler = () => this.listFiles();
  }

  fileItem(uri: vscode.Uri): vscode.TestItem {
    const known = this.controller.items.get(uri.toString());
    if (known) return known;
    const item = this.controller.createTestItem(uri.toString(), printable(vscode.workspace.asRelativePath(uri)), uri);
    item.canResolveChildren = true;
    this.controller.items.add(item);
    return item;
  }

  async resolve(file: vscode.TestItem): Promise<void> {
    if (this.checks.has(file) || !this.server.client.isRunning()) return;
    const nodes = await this.server.client.sendRequest(TestsRequest, { uri: file.id });
    if (nodes.length === 0) this.controller.items.delete(file.id);
    else this.fill(file, nodes);
  }

  /** What a run of these items runs: scenarios, where a target has any. */
  async leaves(items: Iterable<vscode.TestItem>, excluded: readonly vscode.TestItem[]): Promise<vscode.TestItem[]> {
    const found: vscode.TestItem[] = [];
    for (const item of items) {
      if (excluded.includes(item)) continue;
      await this.resolve(item);
      const children = [...item.children].map(([, child]) => child);
      if (children.length > 0) found.push(...(await this.leaves(children, excluded)));
      else if (this.checks.has(item)) found.push(item);
    }
    return found;
  }

  private async listFiles(): Promise<void> {
    for (const uri of await vscode.workspace.findFiles(FILES, '**/{node_modules,.git}/**', LISTED_FILES))
      this.fileItem(uri);
  }

  private fill(parent: vscode.TestItem, nodes: TestNode[]): void {
    const items = nodes.map(({ label, range, check, children }) => {
      const item = parent.children.get(label) ?? this.controller.createTestItem(label, label, parent.uri);
      item.range = this.server.client.protocol2CodeConverter.asRange(range);
      this.checks.set(item, check);
      this.fill(item, children);
      return item;
    });
    parent.children.replace([...new Map(items.map((item) => [item.id, item])).values()]);
  }
}

function failures({ findings }: Outcome): Outcome['findings'] {
  return findings.filter(({ severity }) => severity !== 'information');
}

function record(server: Server, run: vscode.TestRun, item: vscode.TestItem, outcome: Outcome, ms: number): void {
  run.appendOutput(outcome.report.replaceAll('\n', '\r\n'), undefined, item);
  if (outcome.verdict === 'cancelled' || outcome.skipped) return run.skipped(item);
  if (outcome.verdict === 'clean' && !outcome.needsArguments) return run.passed(item, ms);
  if (outcome.verdict !== 'findings') return run.errored(item, new vscode.TestMessage(outcome.summary), ms);
  const messages = failures(outcome).map(({ message, uri, range }) => {
    const location = server.client.protocol2CodeConverter.asLocation({ uri, range });
    return Object.assign(new vscode.TestMessage(printable(message)), { location });
  });
  run.failed(item, messages, ms);
}

export function activate(context: vscode.ExtensionContext, server: Server): void {
  const tree = new TestTree(server);
  const { controller } = tree;

  async function runTests(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    const run = controller.createTestRun(request);
    try {
      await server.ready();
      const chosen = request.include ?? [...controller.items].map(([, item]) => item);
      const items = await tree.leaves(chosen, request.exclude ?? []);
      items.forEach((item) => run.enqueued(item));
      for (const item of items) {
        if (token.isCancellationRequested) break;
        run.started(item);
        const start = performance.now();
        const outcome = await server.execute<Outcome>(COMMANDS.torture, [tree.checks.get(item)], token);
        record(server, run, item, outcome, performance.now() - start);
        const [first] = failures(outcome);
        if (first && request.profile?.kind === vscode.TestRunProfileKind.Debug)
          return await debugFinding(server, first);
      }
    } catch (error) {
      if (!(error instanceof vscode.CancellationError)) void showError(error);
    } finally {
      run.end();
    }
  }

  // A request fails only when the server stops, and its next start lists the open files again.
  const update = ({ uri }: vscode.TextDocument): void => {
    const isListed =
      (isSource(uri) && uri.path.endsWith('.c')) || (uri.scheme === 'file' && uri.path.endsWith('/ordeal.json'));
    if (isListed && server.client.isRunning()) void Promise.allSettled([tree.resolve(tree.fileItem(uri))]);
  };
  const watcher = vscode.workspace.createFileSystemWatcher(FILES, true, true);
  controller.createRunProfile('Torture', vscode.TestRunProfileKind.Run, runTests, true);
  controller.createRunProfile('Debug the first finding', vscode.TestRunProfileKind.Debug, runTests, true);
  context.subscriptions.push(
    controller,
    watcher,
    watcher.onDidDelete((uri) => controller.items.delete(uri.toString())),
    vscode.workspace.onDidOpenTextDocument(update),
    vscode.workspace.onDidSaveTextDocument(update),
    server.client.onDidChangeState(() => vscode.workspace.textDocuments.forEach(update)),
  );
}
