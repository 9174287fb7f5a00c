// The commands that start and stop runs, and what pops up when they end.
import * as vscode from 'vscode';
import { notificationText } from '../../server/src/lsp/notification-text';
import { type Check, COMMANDS, EXTENSION_COMMANDS, type Outcome } from '../../server/src/lsp/protocol';
import { UserError } from '../../server/src/user-error';
import { isSource, requireAllowed, type Server } from './server';
import { userCommand } from './user-command';

/** A shorter run is over before anyone could read a notification. */
const NOTIFY_AFTER_MS = 1500;

type Given = vscode.Uri | string | undefined;

let lastSource: vscode.TextDocument | undefined;

/** The file from a menu or a code action, else the one in front of the user, else the one behind the walkthrough. */
function chosenFile(given: Given): string {
  requireAllowed();
  if (typeof given === 'string') return given;
  const active = vscode.window.activeTextEditor?.document;
  if (!given && active?.isUntitled) throw new UserError('Save this file as a .c file first.');
  const document = active?.uri.scheme === 'file' || lastSource?.isClosed ? active : lastSource;
  const uri = given instanceof vscode.Uri ? given : document?.uri;
  if (!uri || !isSource(uri)) throw new UserError('Open a C file (.c or .h) first.');
  return uri.toString();
}

async function withLateProgress(server: Server, command: string, argument: unknown): Promise<Outcome> {
  const cancellation = new vscode.CancellationTokenSource();
  const running = server.execute<Outcome>(command, [argument], cancellation.token);
  const options = { location: vscode.ProgressLocation.Notification, title: 'Ordeal', cancellable: true };
  const timer = setTimeout(() => {
    if (!server.status.running) return;
    void vscode.window.withProgress(options, async (progress, token) => {
      token.onCancellationRequested(() => cancellation.cancel());
      const update = (): void => {
        const { running } = server.status;
        if (running) progress.report({ message: notificationText(`${running.title}: ${running.text}`) });
      };
      const listener = server.onStatus(update);
      update();
      await Promise.allSettled([running]);
      listener.dispose();
    });
  }, NOTIFY_AFTER_MS);
  try {
    return await running;
  } finally {
    clearTimeout(timer);
    cancellation.dispose();
  }
}

function isOnScreen({ uri, range }: Outcome['findings'][number]): boolean {
  return vscode.window.visibleTextEditors.some(
    ({ document, visibleRanges }) =>
      document.uri.toString() === uri &&
      visibleRanges.some(({ start, end }) => start.line <= range.start.line && range.start.line <= end.line),
  );
}

/** Says what the squiggles cannot. */
async function tell(outcome: Outcome, uri: string): Promise<void> {
  const { showErrorMessage, showInformationMessage, showWarningMessage } = vscode.window;
  const toasts = { error: showErrorMessage, incomplete: showWarningMessage, planted: showInformationMessage };
  const show = toasts[outcome.verdict as keyof typeof toasts] as typeof showErrorMessage | undefined;
  const text = notificationText(outcome.summary);
  const run = vscode.commands.executeCommand;
  if (outcome.needsArguments) {
    const message = 'The program only printed how to use it, so next to nothing was tested.';
    if (await showWarningMessage(message, 'Add Arguments')) await run(COMMANDS.addScenario, uri);
  } else if (show) {
    if (await show(text, ...(outcome.report ? ['Show Report'] : []))) await run(EXTENSION_COMMANDS.showReport);
  } else if (outcome.verdict === 'findings' && !outcome.findings.some(isOnScreen)) {
    if (await showWarningMessage(text, 'Show Problems')) await run('workbench.panel.markers.view.focus');
  }
}

export function activate(context: vscode.ExtensionContext, server: Server): void {
  async function run(command: string, uri: string, argument: unknown = uri): Promise<Outcome> {
    const outcome = await withLateProgress(server, command, argument);
    void tell(outcome, uri);
    return outcome;
  }

  async function addScenario(uri: string): Promise<void> {
    const line = await vscode.window.showInputBox({
      title: 'Add a scenario to ordeal.json',
      prompt: "The program's arguments, quoted as in a shell. Paths start at the project's folder.",
      ignoreFocusOut: true,
    });
    if (line === undefined) return;
    const added = await server.execute<string | Outcome>(COMMANDS.addScenario, [uri, line]);
    if (typeof added !== 'string') return tell(added, uri);
    await (await vscode.workspace.openTextDocument(vscode.Uri.parse(added))).save();
    await run(COMMANDS.tortureFile, uri);
  }

  const noteSource = (editor: vscode.TextEditor | undefined): void => {
    if (editor && isSource(editor.document.uri)) lastSource = editor.document;
  };
  noteSource(vscode.window.activeTextEditor);
  context.subscriptions.push(
    vscode.window.onDidChangeActiveTextEditor(noteSource),
    ...[COMMANDS.tortureFile, COMMANDS.chooseProgram, COMMANDS.mutate].map((command) =>
      userCommand(command, (given: Given) => run(command, chosenFile(given))),
    ),
    ...[COMMANDS.cancel, COMMANDS.clear].map((command) => userCommand(command, () => server.execute(command, []))),
    userCommand(COMMANDS.torture, (check: Check) => run(COMMANDS.torture, check.uri, check)),
    userCommand(COMMANDS.addScenario, (given: Given) => addScenario(chosenFile(given))),
    userCommand('ordeal.restart', () => server.restart()),
  );
}
