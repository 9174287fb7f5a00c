// "Debug this finding": a debug session on that very run, stopped at the failing call.
import { execa } from 'execa';
import * as vscode from 'vscode';
import {
  EndDebugNotification,
  EXTENSION_COMMANDS,
  type FindingRef,
  PrepareDebugRequest,
} from '../../server/src/lsp/protocol';
import { UserError } from '../../server/src/user-error';
import { chooseDebugger, DEBUG_TYPE, type Installed } from './debuggers';
import type { Server } from './server';
import { userCommand } from './user-command';

/** The adapters of the runs that the server keeps for a session, by token. No launch.json can name one. */
const adapters = new Map<string, { command?: string[]; cwd: string }>();

async function installedDebuggers(): Promise<Installed> {
  const command = vscode.workspace.getConfiguration('ordeal').get<string>('gdbPath') || 'gdb';
  // The adapter is a Python module, which gdb has from version 14 on.
  const probe = await execa(command, ['-nx', '-batch', '-ex', 'python import gdb.dap'], { reject: false, cwd: '/' });
  return {
    gdb: probe.exitCode === undefined ? undefined : { command, speaksDap: probe.exitCode === 0 },
    cpptools: vscode.extensions.getExtension('ms-vscode.cpptools') !== undefined,
    codeLldb: vscode.extensions.getExtension('vadimcn.vscode-lldb')?.extensionPath,
  };
}

async function release({ client }: Server, token: string): Promise<void> {
  if (adapters.delete(token) && client.isRunning()) await client.sendNotification(EndDebugNotification, { token });
}

/** Resolves when the session has started. */
export async function debugFinding(server: Server, finding: FindingRef): Promise<void> {
  const client = await server.ready();
  const launchOf = chooseDebugger(await installedDebuggers());
  const run = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Ordeal: setting the run up' },
    () => client.sendRequest(PrepareDebugRequest, { uri: finding.uri, id: finding.id }),
  );
  const { adapter, configuration } = launchOf(run);
  adapters.set(run.token, { command: adapter, cwd: run.scratch });
  let started = false;
  try {
    started = await vscode.debug.startDebugging(
      vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(finding.uri)),
      { ...configuration, request: 'launch', name: run.name, ordealRun: run.token },
      { suppressSaveBeforeStart: true },
    );
  } finally {
    if (!started) await release(server, run.token);
  }
}

function createDebugAdapterDescriptor({ configuration }: vscode.DebugSession): vscode.DebugAdapterExecutable {
  const { command: [program, ...args] = [], cwd } = adapters.get(configuration.ordealRun as string) ?? {};
  if (!program) throw new UserError("Start this session from a finding's Debug lens or quick fix.");
  return new vscode.DebugAdapterExecutable(program, args, { cwd });
}

export function activate(context: vscode.ExtensionContext, server: Server): void {
  context.subscriptions.push(
    userCommand(EXTENSION_COMMANDS.debugFinding, (finding: FindingRef) => debugFinding(server, finding)),
    vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, { createDebugAdapterDescriptor }),
    vscode.debug.onDidTerminateDebugSession(({ configuration }) => release(server, configuration.ordealRun as string)),
  );
}
