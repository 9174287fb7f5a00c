// "Debug this finding": a debug session on that very run, stopped at the failing call.
import { execa } from 'execa';
import * as vscode from 'vscode';
import {
  type DebugRun,
  EndDebugNotification,
  EXTENSION_COMMANDS,
  type FindingRef,
  PrepareDebugRequest,
} from '../../server/src/lsp/protocol';
import { printable } from '../../server/src/report/printable';
import { UserError } from '../../server/src/user-error';
import { chooseDebugger, DEBUG_TYPE, type Installed, type Launch } from './debuggers';
import { narrator } from './debug-narrator';
import type { Server } from './server';
import { userCommand } from './user-command';

interface Prepared extends Launch {
  run: DebugRun;
}

/** By the key in a session's configuration, so that no launch.json can name an adapter. A restart keeps the key. */
const sessions = new Map<string, { finding: FindingRef; prepared?: Prepared }>();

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

async function prepare(server: Server, finding: FindingRef): Promise<Prepared> {
  const client = await server.ready();
  const launchOf = chooseDebugger(await installedDebuggers());
  const run = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Ordeal: setting the run up' },
    () => client.sendRequest(PrepareDebugRequest, finding),
  );
  return { run, ...launchOf(run) };
}

async function release({ client }: Server, key: string): Promise<void> {
  const session = sessions.get(key);
  if (!session?.prepared) return;
  const { token } = session.prepared.run;
  session.prepared = undefined;
  if (client.isRunning()) await client.sendNotification(EndDebugNotification, { token });
}

/** Resolves when the session has started. */
export async function debugFinding(server: Server, finding: FindingRef): Promise<void> {
  const prepared = await prepare(server, finding);
  const { token: key, finding: found } = prepared.run;
  const name = printable(`${found.kind} at ${found.location.file}:${found.location.line}`);
  sessions.set(key, { finding, prepared });
  let started = false;
  try {
    started = await vscode.debug.startDebugging(
      vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(finding.uri)),
      { ...prepared.configuration, request: 'launch', name, ordealRun: key },
      { suppressSaveBeforeStart: true },
    );
  } finally {
    if (!started) await release(server, key);
  }
}

const keyOf = ({ configuration }: vscode.DebugSession): string => configuration.ordealRun as string;

export function activate(context: vscode.ExtensionContext, server: Server): void {
  async function createDebugAdapterDescriptor(started: vscode.DebugSession): Promise<vscode.DebugAdapterExecutable> {
    const session = sessions.get(keyOf(started));
    if (!session) throw new UserError("Start this session from a finding's Debug lens or quick fix.");
    // A restart needs fresh copies of the program's files.
    const { adapter: [program = '', ...args] = [], run } = (session.prepared ??= await prepare(
      server,
      session.finding,
    ));
    return new vscode.DebugAdapterExecutable(program, args, { cwd: run.scratch });
  }

  context.subscriptions.push(
    userCommand(EXTENSION_COMMANDS.debugFinding, (finding: FindingRef) => debugFinding(server, finding)),
    vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, { createDebugAdapterDescriptor }),
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: (session) => {
        const prepared = (): Prepared | undefined => sessions.get(keyOf(session))?.prepared;
        return {
          ...narrator(() => prepared()?.run.finding),
          // A restarted session would launch the first run's files.
          onWillReceiveMessage(request: { command?: string; arguments: object }) {
            if (request.command === 'launch') Object.assign(request.arguments, prepared()?.configuration);
          },
        };
      },
    }),
    vscode.debug.onDidTerminateDebugSession((session) => release(server, keyOf(session))),
  );
}
