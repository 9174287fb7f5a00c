import * as vscode from 'vscode';
import { COMMANDS, EXTENSION_COMMANDS, type Status } from '../../server/src/lsp/protocol';
import { isSource, runsUnconfined, type Server } from './server';

type Look = Pick<vscode.StatusBarItem, 'text' | 'tooltip' | 'command'>;

const ENDINGS = {
  clean: '$(check) Ordeal',
  findings: '$(flame) Ordeal',
  planted: '$(bug) Ordeal',
  incomplete: '$(question) Ordeal: incomplete',
  error: '$(circle-slash) Ordeal: not tested',
  cancelled: '$(circle-slash) Ordeal: cancelled',
};

function look({ running, errors, warnings, last }: Status): Look {
  if (running) {
    const tooltip = `Torturing ${running.title}. Click to cancel.`;
    return { text: `$(sync~spin) Ordeal: ${running.text}`, tooltip, command: COMMANDS.cancel };
  }
  if (errors + warnings > 0 && last?.verdict !== 'error') {
    const text = `$(flame) Ordeal: $(error) ${errors} $(warning) ${warnings}`;
    return { text, tooltip: last?.summary, command: 'workbench.panel.markers.view.focus' };
  }
  if (!last) return { text: '$(flame) Ordeal', tooltip: 'Torture This File', command: COMMANDS.tortureFile };
  return { text: ENDINGS[last.verdict], tooltip: last.summary, command: EXTENSION_COMMANDS.showReport };
}

export function activate(context: vscode.ExtensionContext, server: Server): void {
  const item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Left, -1);
  item.name = 'Ordeal';
  const update = (): void => {
    const { status } = server;
    Object.assign(item, look(status));
    if (runsUnconfined()) item.text += ' (unconfined)';
    const editor = vscode.window.activeTextEditor;
    if (status.running || status.last || (editor && isSource(editor.document.uri))) item.show();
    else item.hide();
    void vscode.commands.executeCommand('setContext', 'ordeal.running', status.running !== undefined);
  };
  context.subscriptions.push(item, server.onStatus(update), vscode.window.onDidChangeActiveTextEditor(update));
  update();
}
