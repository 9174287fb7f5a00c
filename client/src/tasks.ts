// Tasks of the type `ordeal` run the command line in a terminal.
import * as vscode from 'vscode';
import { requireAllowed, runsUnconfined } from './server';

interface Definition extends vscode.TaskDefinition {
  paths?: string[];
  program?: string;
  scenario?: string;
  exhaustive?: boolean;
  args?: string[];
}

/** A task comes from the workspace, so nothing in it can become an option of its own, such as --no-confine. */
function commandLine({ paths = [], program, scenario, exhaustive, args }: Definition): string[] {
  return [
    'run',
    ...paths.map((path) => path.replace(/^-/, './-')),
    ...(program === undefined ? [] : [`--program=${program}`]),
    ...(scenario === undefined ? [] : [`--scenario=${scenario}`]),
    ...(exhaustive ? ['--exhaustive'] : []),
    ...(runsUnconfined() ? ['--no-confine'] : []),
    ...(args ? ['--', ...args] : []),
  ];
}

export function activate(context: vscode.ExtensionContext): void {
  function taskOf(definition: Definition, scope: vscode.Task['scope'], name: string): vscode.Task {
    requireAllowed();
    const args = [context.asAbsolutePath('dist/cli.js'), ...commandLine(definition)];
    const execution = new vscode.ProcessExecution(process.execPath, args, { env: { ELECTRON_RUN_AS_NODE: '1' } });
    const task = new vscode.Task(definition, scope ?? vscode.TaskScope.Workspace, name, 'ordeal', execution, '$ordeal');
    task.group = vscode.TaskGroup.Test;
    return task;
  }

  context.subscriptions.push(
    vscode.tasks.registerTaskProvider('ordeal', {
      provideTasks: () =>
        (vscode.workspace.workspaceFolders ?? []).flatMap((folder) => [
          taskOf({ type: 'ordeal' }, folder, 'torture the project'),
          taskOf({ type: 'ordeal', exhaustive: true }, folder, 'torture the project at every point'),
        ]),
      resolveTask: ({ definition, scope, name }) => taskOf(definition, scope, name),
    }),
  );
}
