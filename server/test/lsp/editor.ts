// An editor at the other end of `ordeal lsp --stdio`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { createProtocolConnection } from 'vscode-languageserver-protocol/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { writeFiles } from '../../../scripts/lib/project.mjs';
import { asset } from '../../src/assets';

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 10 });

export function makeWorkspace(files) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'ordeal éditeur '));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

export const uriOf = (...parts) => URI.file(path.join(...parts)).toString();

export class Editor {
  /** Every notification and request from the server, in order. */
  received = [];
  settings = {};
  /** Answers a question about which program. */
  choose = () => null;
  documents = new Map();

  constructor(folder, env) {
    this.folder = folder;
    this.cache = fs.mkdtempSync(path.join(os.tmpdir(), 'ordeal-cache-'));
    this.process = spawn(process.execPath, [asset('cli.js'), 'lsp', '--stdio'], {
      stdio: ['pipe', 'pipe', 'inherit'],
      env: { ...process.env, ...env, XDG_CACHE_HOME: this.cache },
    });
    this.connection = createProtocolConnection(this.process.stdout, this.process.stdin);
    this.connection.onNotification((method, params) => void this.received.push({ method, params }));
    this.connection.onUnhandledProgress((params) => void this.received.push({ method: '$/progress', params }));
    this.connection.onRequest((method, params) => {
      this.received.push({ method, params });
      if (method === 'workspace/configuration') return [this.settings];
      if (method === 'window/showMessageRequest' || method === 'ordeal/choose') return this.choose(params);
      if (method === 'workspace/applyEdit') return this.applyEdit(params.edit).then(() => ({ applied: true }));
      return null;
    });
    this.connection.listen();
  }

  static async start(folder, { folders = [folder], options, settings = {}, env } = {}) {
    const editor = new Editor(folder, env);
    onTestFinished(() => editor.stop());
    editor.settings = settings;
    editor.initialized = await editor.request('initialize', {
      processId: null,
      rootUri: null,
      workspaceFolders: folders.map((one) => ({ uri: uriOf(one), name: path.basename(one) })),
      initializationOptions: options,
      capabilities: {
        workspace: { configuration: true, workspaceFolders: true, codeLens: { refreshSupport: true } },
        window: { workDoneProgress: true },
      },
    });
    await editor.notify('initialized', {});
    return editor;
  }

  async stop() {
    if (this.process.exitCode === null) {
      await this.request('shutdown');
      await Promise.all([once(this.process, 'exit'), this.notify('exit')]);
    }
    this.connection.dispose();
    fs.rmSync(this.cache, { recursive: true, force: true });
  }

  request = (...args) => this.connection.sendRequest(...args);
  notify = (...args) => this.connection.sendNotification(...args);
  uri = (file) => (file.startsWith('file:') ? file : uriOf(path.resolve(this.folder, file)));
  text = (file) => this.documents.get(this.uri(file)).text;
  all = (method) => this.received.filter((message) => message.method === method).map(({ params }) => params);
  execute = (command, ...args) => this.request('workspace/executeCommand', { command, arguments: args });
  torture = (file) => this.execute('ordeal.tortureFile', this.uri(file));
  ask = (method, file, rest) => this.request(method, { textDocument: { uri: this.uri(file) }, ...rest });

  async open(file, text) {
    const uri = this.uri(file);
    text ??= new TextDecoder().decode(fs.readFileSync(URI.parse(uri).fsPath));
    this.documents.set(uri, { text, version: 1 });
    await this.notify('textDocument/didOpen', { textDocument: { uri, languageId: 'c', version: 1, text } });
  }

  async type(file, text) {
    const uri = this.uri(file);
    const version = this.documents.get(uri).version + 1;
    this.documents.set(uri, { text, version });
    await this.notify('textDocument/didChange', { textDocument: { uri, version }, contentChanges: [{ text }] });
  }

  async save(file, text) {
    if (text !== undefined) await this.type(file, text);
    fs.writeFileSync(URI.parse(this.uri(file)).fsPath, this.text(file));
    await this.notify('textDocument/didSave', { textDocument: { uri: this.uri(file) } });
  }

  async configure(settings) {
    this.settings = settings;
    await this.notify('workspace/didChangeConfiguration', { settings: null });
  }

  async applyEdit({ changes = {}, documentChanges = [] }) {
    for (const { kind, uri, textDocument, edits } of documentChanges) {
      if (kind === 'create') fs.writeFileSync(URI.parse(uri).fsPath, '');
      else changes[textDocument.uri] = edits;
    }
    for (const [uri, edits] of Object.entries(changes)) {
      if (!this.documents.has(uri)) await this.open(uri);
      await this.type(uri, TextDocument.applyEdits(TextDocument.create(uri, 'c', 0, this.text(uri)), edits));
    }
  }

  diagnostics(file) {
    return this.all('textDocument/publishDiagnostics').findLast(({ uri }) => uri === this.uri(file))?.diagnostics ?? [];
  }

  /** As "leak 8". */
  problems = (file) => this.diagnostics(file).map(({ code, range }) => `${code} ${range.start.line + 1}`);

  /** As "8 Torture". */
  async lenses(file) {
    const lenses = await this.ask('textDocument/codeLens', file);
    return lenses.map(({ range, command }) => `${range.start.line + 1} ${command.title}`);
  }

  actions(file, range) {
    return this.ask('textDocument/codeAction', file, { range, context: { diagnostics: [] } });
  }

  underlined(file, range) {
    return TextDocument.create('', 'c', 0, this.text(file)).getText(range);
  }
}

/** An editor on a new workspace, with its first file open. */
export async function editorWith(files, settings) {
  const editor = await Editor.start(makeWorkspace(files), settings);
  await editor.open(Object.keys(files)[0]);
  return editor;
}
