// A real VS Code with the packaged extension installed: code-server, in a Chromium that Playwright drives.
import { execa } from 'execa';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { chromium as playwright } from 'playwright-core';
import { EDITOR_TOOLS, findTools } from './conda.mjs';
import { root, writeFiles } from './project.mjs';

export const tools = findTools(EDITOR_TOOLS);
export const chromium = ['chromium', 'chromium-browser', 'google-chrome']
  .flatMap((name) => process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)))
  .find((file) => fs.existsSync(file));
/** Only ever spent in full by what fails, so it is long enough for a machine under load. */
export const PATIENCE_MS = 60_000;

const SETTINGS = {
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'workbench.startupEditor': 'none',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.reduceMotion': 'on',
  'chat.disableAIFeatures': true,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'files.autoSave': 'off',
  'git.enabled': false,
  'editor.minimap.enabled': false,
  'editor.cursorBlinking': 'solid',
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

export class Workbench {
  home = fs.mkdtempSync(path.join(os.tmpdir(), 'ordeal-vscode-'));

  /** `settings` are the user's own. The package is ORDEAL_VSIX, or else made of the present build. */
  async start({ settings = {}, trusted = false } = {}) {
    const vsix = process.env.ORDEAL_VSIX ?? path.join(this.home, 'ordeal.vsix');
    if (!process.env.ORDEAL_VSIX) await execa(process.execPath, ['scripts/package.mjs', vsix], { cwd: root });
    writeFiles(this.home, {
      'user/User/settings.json': JSON.stringify({ ...SETTINGS, ...settings }),
      'user/Machine/settings.json': JSON.stringify({ 'ordeal.gdbPath': path.join(tools, 'bin/gdb') }),
    });
    await this.#codeServer(['--install-extension', vsix]);
    const offline = ['--disable-telemetry', '--disable-update-check', '--disable-proxy'];
    const access = ['--bind-addr', '127.0.0.1:0', '--auth', 'none', ...(trusted ? ['--disable-workspace-trust'] : [])];
    this.server = this.#codeServer([...offline, ...access], { detached: true, reject: false });
    const listening = new Promise((resolve) =>
      this.server.stdout.on('data', (text) => {
        this.url ??= /listening on (http\S+)/.exec(text)?.[1];
        if (this.url) resolve();
      }),
    );
    this.browser = await playwright.launch({ executablePath: chromium, args: CHROMIUM_FLAGS });
    const ended = await Promise.race([listening, this.server]);
    if (ended) throw new Error(`code-server did not start: ${ended.stderr}`);
    this.page = await this.browser.newPage({ viewport: { width: 1200, height: 760 } });
    this.page.setDefaultTimeout(PATIENCE_MS);
  }

  async stop() {
    await this.browser?.close();
    if (this.url) {
      process.kill(-this.server.pid, 'SIGKILL');
      await this.server;
    }
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  async openFolder(name, files) {
    this.folder = path.join(this.home, name);
    writeFiles(this.folder, files);
    await this.page.goto(`${this.url}?folder=${encodeURIComponent(this.folder)}`);
    await this.page.locator('.explorer-folders-view .monaco-list-row').first().waitFor();
  }

  /** Chooses from the quick pick that is open. */
  async pick(text, label) {
    await this.page.locator('.quick-input-box input').fill(text);
    await this.page.locator('.quick-input-list .monaco-list-row', { hasText: label }).first().click();
  }

  /** A prefix in `text` chooses the list. Lists are read once, so one that lacks the row is opened again. */
  async quickOpen(text, label) {
    const { page } = this;
    const row = page.locator('.quick-input-list .monaco-list-row', { hasText: label }).first();
    for (let timeout = 2000; ; timeout *= 2) {
      try {
        await page.keyboard.press('F1');
        await page.locator('.quick-input-box input').fill(text, { timeout });
        await row.click({ timeout, trial: true });
        break;
      } catch (error) {
        if (timeout > PATIENCE_MS / 2) throw error;
        await page.keyboard.press('Escape');
      }
    }
    await row.click();
  }

  command(title) {
    return this.quickOpen(`>${title}`, title);
  }

  async open(file) {
    await this.quickOpen(file, path.basename(file));
    await this.page.locator(`.editor-instance .monaco-editor.focused[data-uri$="/${file}"]`).waitFor();
  }

  goTo(line, column = 1) {
    return this.quickOpen(`:${line}:${column}`, `line ${line}`);
  }

  /** The language servers among this code-server's descendants. */
  async languageServers() {
    const { stdout } = await execa('ps', ['-o', 'pid=,args=', '--sid', String(this.server.pid)]);
    return stdout
      .split('\n')
      .filter((line) => line.includes(path.join(this.home, 'extensions')) && line.includes('dist/server.js'))
      .map((line) => parseInt(line));
  }

  #codeServer(args, options) {
    const inHome = (name) => path.join(this.home, name);
    const places = { config: 'config.yaml', 'user-data-dir': 'user', 'extensions-dir': 'extensions' };
    const flags = Object.entries(places).flatMap(([flag, name]) => [`--${flag}`, inHome(name)]);
    const folders = ['CONFIG', 'DATA', 'CACHE', 'STATE'].map((one) => [`XDG_${one}_HOME`, inHome(one)]);
    const entry = path.join(tools, 'share/code-server/out/node/entry.js');
    const env = { ...Object.fromEntries(folders), EXTENSIONS_GALLERY: '{}' };
    return execa(path.join(tools, 'bin/node'), [entry, ...flags, ...args], { env, ...options });
  }
}
