// The newest run's text report in an output channel, and links on the locations of any such report.
import path from 'node:path';
import * as vscode from 'vscode';
import { EXTENSION_COMMANDS, ReportNotification } from '../../server/src/lsp/protocol';
import { reportLinks } from './report-links';
import type { Server } from './server';

const LANGUAGE = 'ordeal-report';

export function activate(context: vscode.ExtensionContext, server: Server): void {
  const channel = vscode.window.createOutputChannel('Ordeal', LANGUAGE);
  let workspace: string | undefined;

  function provideDocumentLinks(document: vscode.TextDocument): vscode.DocumentLink[] {
    const folder = document.uri.scheme === 'file' ? path.dirname(document.uri.fsPath) : workspace;
    if (folder === undefined) return [];
    return reportLinks(document.getText()).map(({ start, end, file, line, column }) => {
      const target = vscode.Uri.file(path.resolve(folder, file)).with({ fragment: `L${line},${column}` });
      return new vscode.DocumentLink(new vscode.Range(document.positionAt(start), document.positionAt(end)), target);
    });
  }

  context.subscriptions.push(
    channel,
    server.client.onNotification(ReportNotification, (report) => {
      workspace = report.workspace;
      channel.replace(report.text);
    }),
    vscode.commands.registerCommand(EXTENSION_COMMANDS.showReport, () => channel.show(true)),
    vscode.languages.registerDocumentLinkProvider(LANGUAGE, { provideDocumentLinks }),
  );
}
