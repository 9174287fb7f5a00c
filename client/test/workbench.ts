// A real VS Code with the packaged extension installed: code-server, in a Chromium that Playwright drives.
import { execa } from 'execa';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { chromium as playwright } from 'playwright-core';
import { expect } from 'vitest';
import { eventually, writeFiles } from '../../server/test/lsp/editor';
import { chromium, tools } from './tools';

const ROOT = path.join(import.meta.dirname, '../..');
const SETTINGS = {
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'workbench.startupEditor': 'none',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'chat.disableAIFeatures': true,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'files.autoSave': 'off',
  'git.enabled': false,
  'editor.minimap.enabled': false,
  'security.workspace.trust.startupPrompt': 'never',
  'terminal.integrated.gpuAcceleration': 'off',
};
const CHROMIUM_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1',
];
export const WAIT = { timeout: 15_000, interval: 50 };

export class Workbench {
  home = fs.mkdtempSync(path.join(os.tmpdir(), 'ordeal-vscode-'));

  async start() {
    const inHome = (name) => path.join(this.home, name);
    const vsix = process.env.ORDEAL_VSIX ?? inHome('ordeal.vsix');
    if (!process.env.ORDEAL_VSIX) await execa(process.execPath, ['scripts/package.mjs', vsix], { cwd: ROOT });
    this.configure({});
    const folders = Object.fromEntries(
      ['CONFIG', 'DATA', 'CACHE', 'STATE'].map((one) => [`XDG_${one}_HOME`, inHome(one)]),
    );
    const codeServer = (args, options) =>
      execa(
        path.join(tools, 'bin/node'),
        [
          path.join(tools, 'share/code-server/out/node/entry.js'),
          ...[
            '--config',
            inHome('config.yaml'),
            '--user-data-dir',
            inHome('user'),
            '--extensions-dir',
            inHome('extensions'),
          ],
          ...args,
        ],
        { env: { ...folders, EXTENSIONS_GALLERY: '{}' }, ...options },
      );
    await codeServer(['--install-extension', vsix]);
    const offline = ['--disable-telemetry', '--disable-update-check', '--disable-proxy'];
    this.server = codeServer([...offline, '--bind-addr', '127.0.0.1:0', '--auth', 'none'], {
      detached: true,
      reject: false,
    });
    let log = '';
    this.server.stdout.on('data', (text) => (log += text));
    this.browser = await playwright.launch({ executablePath: chromium, args: CHROMIUM_FLAGS });
    await eventually(() => expect(log).toMatch(/listening on http/));
    this.url = /listening on (http\S+)/.exec(log)[1];
    this.page = await this.browser.newPage({ viewport: { width: 1200, height: 760 } });
    this.page.setDefaultTimeout(WAIT.timeout);
  }

  async stop() {
    await this.browser?.close();
    if (this.server) {
      process.kill(-this.server.pid, 'SIGKILL');
      await this.server;
    }
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  /** The user's own settings. */
  configure(settings) {
    const gdb = { 'ordeal.gdbPath': path.join(tools, 'bin/gdb') };
    writeFiles(this.home, {
      'user/User/settings.json': JSON.stringify({ ...SETTINGS, ...settings }),
      'user/Machine/settings.json': JSON.stringify(gdb),
    });
  }

  async openFolder(name, files) {
    this.folder = path.join(this.home, name);
    writeFiles(this.folder, files);
    await this.page.goto(`${this.url}?folder=${encodeURIComponent(this.folder)}`);
    await this.page.locator('.explorer-folders-view .monaco-list-row').first().waitFor();
  }

  async pick(key, text, label) {
    const { page } = this;
    if (key) await page.keyboard.press(key);
    await page.locator('.quick-input-box input').fill(text);
    const row = page.locator('.quick-input-list .monaco-list-row', { hasText: label }).first();
    await row.click();
  }

  command(title) {
    return this.pick('F1', `>${title}`, title);
  }

  async open(file) {
    await this.pick('Control+P', file, path.basename(file));
    await this.page.locator(`.editor-instance .monaco-editor.focused[data-uri$="/${file}"]`).waitFor();
  }

  async goTo(line, column = 1) {
    await this.pick('Control+G', `:${line}:${column}`, `line ${line}`);
  }

  /** Polls the texts of what a selector matches, with VS Code's no-break spaces as plain ones. */
  texts(selector) {
    const read = async () =>
      (await this.page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
    return expect.poll(read, WAIT);
  }

  lenses = () => this.texts('.codelens-decoration :is(a, span):visible');
  toasts = () => this.texts('.notification-toast .notification-list-item-message');
  status = () => this.page.locator('[id="ordeal.ordeal.status"]');
  cursor = () => this.texts('[id="status.editor.selection"]');
  problems = () => this.texts('.markers-panel .monaco-list-row[aria-level="2"]');
  count = (selector) => expect.poll(() => this.page.locator(selector).count(), WAIT);
  lens = (text) => this.page.locator('.codelens-decoration a:visible', { hasText: text }).first();

  /** Set ORDEAL_SCREENSHOTS to a folder to get them. */
  async screenshot(name) {
    const folder = process.env.ORDEAL_SCREENSHOTS;
    if (folder) await this.page.screenshot({ path: path.join(folder, `${name}.png`) });
  }

  /** The language servers among this code-server's descendants. */
  async languageServers() {
    const { stdout } = await execa('ps', ['-o', 'pid=,args=', '--sid', String(this.server.pid)]);
    return stdout
      .split('\n')
      .filter((line) => line.includes(path.join(this.home, 'extensions')) && line.includes('dist/server.js'))
      .map((line) => parseInt(line));
  }
}
