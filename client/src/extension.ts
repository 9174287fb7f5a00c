import type { ExtensionContext } from 'vscode';
import * as commands from './commands';
import * as debugging from './debugging';
import * as gutter from './gutter';
import * as manual from './manual';
import * as report from './report';
import { Server } from './server';
import * as statusBar from './status-bar';
import * as tasks from './tasks';
import * as testing from './testing';

let server: Server | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  server = new Server(context);
  for (const feature of [commands, debugging, gutter, manual, report, statusBar, tasks, testing]) {
    feature.activate(context, server);
  }
  await server.startIfAllowed();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
