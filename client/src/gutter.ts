// A filled mark beside each failable call that was tried, and a hollow one beside those that no run reached.
import * as vscode from 'vscode';
import { CallsRequest } from '../../server/src/lsp/protocol';
import { isSource, type Server } from './server';

export function activate(context: vscode.ExtensionContext, server: Server): void {
  const mark = (name: string): vscode.TextEditorDecorationType =>
    vscode.window.createTextEditorDecorationType({
      gutterIconPath: vscode.Uri.joinPath(context.extensionUri, 'client/media', `${name}.svg`),
      rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    });
  const [tried, unreached] = [mark('tried'), mark('unreached')];
  const hoverMessage = 'Ordeal did not make this call fail: no plain run reaches it, or ordeal.json leaves it out.';

  async function draw(editor: vscode.TextEditor): Promise<void> {
    const { client } = server;
    // VS Code sets no breakpoint by a click on a line that has a mark.
    const isWanted = vscode.workspace.getConfiguration('ordeal').get('gutterMarks') && !vscode.debug.activeDebugSession;
    const uri = editor.document.uri.toString();
    const calls = isWanted && client.isRunning() ? await client.sendRequest(CallsRequest, { uri }) : undefined;
    const ranges = (name: 'tried' | 'unreached'): vscode.Range[] =>
      (calls?.[name] ?? []).map((range) => client.protocol2CodeConverter.asRange(range));
    editor.setDecorations(tried, ranges('tried'));
    editor.setDecorations(
      unreached,
      ranges('unreached').map((range) => ({ range, hoverMessage })),
    );
  }

  // A request fails only when the server stops, and that draws again.
  const drawAll = (): void =>
    void Promise.allSettled(
      vscode.window.visibleTextEditors.filter(({ document }) => isSource(document.uri)).map(draw),
    );

  context.subscriptions.push(
    tried,
    unreached,
    server.onStatus(() => server.status.running || drawAll()),
    vscode.window.onDidChangeVisibleTextEditors(drawAll),
    vscode.debug.onDidChangeActiveDebugSession(drawAll),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('ordeal') && drawAll()),
  );
}
