// An editor that does nothing but talk to the language server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { createProtocolConnection } from 'vscode-languageserver-protocol/node';
import { root, temporaryFolder, writeFiles } from '../../scripts/lib/project.mjs';

export class Server {
  #version = 1;

  async start(text) {
    const scratch = temporaryFolder();
    writeFiles(scratch, { 'workspace/main.c': text });
    this.file = path.join(scratch, 'workspace/main.c');
    const uri = (this.uri = pathToFileURL(this.file).href);
    this.process = spawn(process.execPath, [path.join(root, 'dist/server.js'), '--stdio'], {
      stdio: ['pipe', 'pipe', 'inherit'],
      env: { ...process.env, XDG_CACHE_HOME: path.join(scratch, 'cache') },
    });
    const connection = (this.connection = createProtocolConnection(this.process.stdout, this.process.stdin));
    connection.listen();
    const rootUri = pathToFileURL(path.dirname(this.file)).href;
    await connection.sendRequest('initialize', {
      rootUri,
      capabilities: {},
      initializationOptions: { extension: true },
    });
    await connection.sendNotification('initialized', {});
    await connection.sendNotification('textDocument/didOpen', {
      textDocument: { uri, languageId: 'c', version: 1, text },
    });
    await this.connection.sendRequest('workspace/executeCommand', { command: 'ordeal.tortureFile', arguments: [uri] });
  }

  async stop() {
    await this.connection.sendRequest('shutdown');
    await Promise.all([once(this.process, 'exit'), this.connection.sendNotification('exit')]);
  }

  /** The milliseconds until the file has so many diagnostics, and until the check has ended. */
  async save(text, count) {
    const { connection, uri } = this;
    const textDocument = { uri, version: ++this.#version };
    await connection.sendNotification('textDocument/didChange', { textDocument, contentChanges: [{ text }] });
    await this.lenses();
    fs.writeFileSync(this.file, text);
    const start = performance.now();
    const next = (method, fits) =>
      new Promise((resolve) =>
        connection.onNotification(method, (sent) => fits(sent) && resolve(performance.now() - start)),
      );
    const [shown, ended] = await Promise.all([
      next('textDocument/publishDiagnostics', ({ diagnostics }) => diagnostics.length === count),
      next('ordeal/report', () => true),
      connection.sendNotification('textDocument/didSave', { textDocument }),
    ]);
    return { shown, ended };
  }

  lenses() {
    return this.connection.sendRequest('textDocument/codeLens', { textDocument: { uri: this.uri } });
  }

  get megabytes() {
    return /VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${this.process.pid}/status`, 'utf8'))[1] / 1024;
  }

  get cpuMs() {
    const tasks = `/proc/${this.process.pid}/task`;
    const times = fs.readdirSync(tasks).map((task) => parseInt(fs.readFileSync(`${tasks}/${task}/schedstat`, 'utf8')));
    return times.reduce((sum, nanoseconds) => sum + nanoseconds / 1e6, 0);
  }
}
