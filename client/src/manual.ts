// A diagnostic's link opens the manual's entry as a page, where a plain link would open its Markdown source.
import * as vscode from 'vscode';

const SHOW_MANUAL = 'ordeal.showManual';

export function linkToManual(diagnostic: vscode.Diagnostic): vscode.Diagnostic {
  const { code } = diagnostic;
  if (typeof code !== 'object') return diagnostic;
  const target = vscode.Uri.from({ scheme: 'command', path: SHOW_MANUAL, query: JSON.stringify([code.value]) });
  diagnostic.code = { value: code.value, target };
  return diagnostic;
}

export function activate(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    vscode.commands.registerCommand(SHOW_MANUAL, (kind?: string) => {
      const page = vscode.Uri.joinPath(context.extensionUri, 'docs', kind ? 'findings.md' : 'editor.md');
      return vscode.commands.executeCommand('markdown.showPreviewToSide', page.with({ fragment: kind ?? '' }));
    }),
  );
}
