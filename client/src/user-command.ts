import * as vscode from 'vscode';
import { notificationText } from '../../server/src/lsp/notification-text';

const TRUST = 'Manage Workspace Trust';

export async function showError(error: unknown): Promise<void> {
  const message = notificationText(error instanceof Error ? error.message : String(error));
  const buttons = vscode.workspace.isTrusted || process.platform !== 'linux' ? [] : [TRUST];
  if (await vscode.window.showErrorMessage(message, ...buttons)) {
    await vscode.commands.executeCommand('workbench.trust.manage');
  }
}

/** Errors pop up only here: for commands that the user gave. */
export function userCommand<Args extends unknown[]>(name: string, run: (...args: Args) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(name, async (...args: Args) => {
    try {
      return await run(...args);
    } catch (error) {
      if (!(error instanceof vscode.CancellationError)) void showError(error);
      return undefined;
    }
  });
}
