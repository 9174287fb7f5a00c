// One user's session, in order: each test starts where the one before it ended.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { LEAKY, STASHES, TWO_PROGRAMS, USES_FREED, WANTS_ARGUMENTS } from '../../server/test/lsp/programs';
import { chromium, needing, tools } from './tools';
import { WAIT, WatchedWorkbench } from './workbench';

const { title, skip } = needing('in VS Code', { Chromium: chromium, 'code-server': tools });
const TASK = { label: 'freed', type: 'ordeal', paths: ['freed.c'], problemMatcher: '$ordeal' };
const containing = (...patterns) => expect.arrayContaining(patterns.map((one) => expect.stringMatching(one)));

describe(title, { skip, timeout: 300_000 }, () => {
  let code;
  let page;

  beforeAll(async () => {
    code = new WatchedWorkbench();
    await code.start();
    page = code.page;
    await code.openFolder('my projéct', {
      'leaky.c': LEAKY,
      'freed.c': `// ordeal: ignore unfreed the point of the program\n${USES_FREED.replace('\n\n', '\n').replace('room', 'room\\33[31m')}`,
      'library/queue.c': STASHES,
      'library/ordeal.json': '{}',
      'greet/greet.c': WANTS_ARGUMENTS,
      'greet/ordeal.json': '{}\n',
      ...Object.fromEntries(Object.entries(TWO_PROGRAMS).map(([name, text]) => [`both/${name}`, text])),
      'both/ordeal.json': '{}',
      '.vscode/tasks.json': JSON.stringify({ version: '2.0.0', tasks: [TASK] }),
      '.vscode/settings.json': '{ "ordeal.runUnconfined": true }',
    });
  });
  afterEach(({ task }) => code.screenshot(task.name.replace(/\W+/g, '-')));
  afterAll(() => code?.stop());

  test('nothing runs until the workspace is trusted', async () => {
    await code.open('leaky.c');
    await code.command('Ordeal: Torture This File');
    await code.toasts().toEqual(containing(/trust the workspace first/));
    expect(await code.languageServers()).toEqual([]);
    await page.locator('.notification-toast .monaco-button', { hasText: 'Manage Workspace Trust' }).click();
    await page.locator('.workspace-trust-editor .monaco-button', { hasText: /^Trust$/ }).click();
    await page
      .locator('.workspace-trust-editor.trusted, .workspace-trust-header.workspace-trust-trusted')
      .first()
      .waitFor();
    await page.locator('.monaco-modal-editor-block .codicon-close').first().click();
    await code.lenses().toContain('Torture');
  });

  test('the command gives a squiggle, lenses, gutter marks and a row that leads to the line', async () => {
    await code.open('leaky.c');
    await code.command('Ordeal: Torture This File');
    await code.count('.squiggly-warning').toBe(1);
    await code.lenses().toEqual(expect.arrayContaining(['1 failure survived', 'leaks when this fails · Debug']));
    const marks = () =>
      page.$$eval('.glyph-margin-widgets .cgmr', (all) =>
        all.flatMap((one) => /(tried|unreached)\.svg/.exec(getComputedStyle(one).backgroundImage)?.[1] ?? []).sort(),
      );
    await expect.poll(marks, WAIT).toEqual(['tried', 'tried', 'unreached']);

    await code.status().click();
    await page
      .locator('.markers-panel')
      .getByText(/lost when strdup fails/)
      .click();
    await code.cursor().toEqual(containing(/^Ln 6,/));
    await page.locator('.markers-panel .monaco-list-row[aria-level="3"]', { hasText: 'fails' }).click();
    await code.cursor().toEqual(containing(/^Ln 8,/));
  });

  test("a workspace's settings cannot switch confinement off", async () => {
    expect(await code.status().innerText()).not.toContain('unconfined');
  });

  test("a finding's kind opens the manual", async () => {
    await page.locator('.markers-panel a.monaco-link', { hasText: 'leak' }).click();
    await code.texts('.tab').toEqual(containing(/Preview findings\.md/));
    const preview = page.frameLocator('iframe.webview').frameLocator('#active-frame');
    const entry = preview.locator('#leak');
    await expect.poll(() => entry.evaluate((one) => Math.abs(one.getBoundingClientRect().top)), WAIT).toBeLessThan(100);
    await code.screenshot('manual');
    await page.locator('.tab', { hasText: 'findings.md' }).locator('.codicon-close').click();
  });

  test('a quick fix and a save take the finding away, with nothing popping up', async () => {
    await code.open('leaky.c');
    await code.goTo(6, 20);
    await page.keyboard.press('Control+.');
    await code.texts('.action-widget .monaco-list-row.focused').toEqual(containing(/Call free\(user\)/));
    await code.screenshot('quick-fix');
    await page.keyboard.press('Enter');
    await code.count('.tab.dirty').toBe(1);
    await page.keyboard.press('Control+S');
    await code.lenses().toContain('Clean · 2 of 2 failures tried');
    await code.count('.squiggly-warning').toBe(0);
    await code.toasts().toEqual([]);
    await code.count('.editor-instance .monaco-editor.focused').toBe(1);
  });

  test('a planted bug that goes unnoticed is a hint', async () => {
    await code.command('Ordeal: Plant Bugs in This File');
    await code.toasts().toEqual(containing(/^Planted bugs: score/));
    await code.count('.squiggly-hint').toBeGreaterThan(0);
    await code.screenshot('planted');
    await code.command('Notifications: Clear All Notifications');
  });

  test('a hover has the stacks and the last output, and a comment is highlighted', async () => {
    await code.open('freed.c');
    await code.lens(/^Torture$/).click();
    await code.count('.squiggly-error').toBe(1);
    await code.goTo(9, 24);
    await code.command('Show or Focus Hover');
    await code.texts('.monaco-hover:visible').toEqual(containing(/in main at freed\.c:8.*Last output: no room/));
    await code.texts('.view-line >> nth=0 >> span > span').toContain('ignore');
    await code.screenshot('hover');
    await page.keyboard.press('Escape');
  });

  test('Debug stops at the failing call, and Continue leads to the fault', async () => {
    await code.lens('uses freed memory when this fails · Debug').click();
    const pause = '.call-stack-state-message';
    await code.frames().toEqual(['main freed.c 7']);
    await code.texts(pause).toEqual(['Paused at the failing call']);
    await code.count('.tab:has-text("freed.c")').toBe(1);
    await code.screenshot('debug');
    await code.debugButton('Continue').click();
    await code.frames().toEqual(['main freed.c 9']);
    await code.texts(pause).toEqual(['Paused on use-after-free']);
    await code.command('Focus on Debug Console View');
    await code.texts('.repl .monaco-list-row').toEqual(containing(/^no room\\x1b\[31m$/));
    await code.debugButton('Restart').click();
    await code.frames().toEqual(['main freed.c 7']);
    await code.debugButton('Stop').click();
    await code.count('.debug-toolbar:visible').toBe(0);
  });

  test("the report's locations are links", async () => {
    await code.command('Ordeal: Show the Last Report');
    await code.goTo(1);
    await page
      .locator('.output-view .detected-link', { hasText: 'freed.c:9' })
      .first()
      .click({ modifiers: ['Control'] });
    await code.cursor().toEqual(containing(/^Ln 9, Col 22/));
  });

  test('a stash shows in the Problems panel', async () => {
    await code.open('queue.c');
    await code.command('Ordeal: Torture This File');
    await code.command('Problems: Focus on Problems View');
    await code.problems().toEqual(containing(/ordeal stash \[Ln 6,/));
  });

  test('a usage message leads to arguments, and they to the bug', async () => {
    await code.open('greet.c');
    await code.command('Ordeal: Torture This File');
    await page.locator('.notification-toast .monaco-button', { hasText: 'Add Arguments' }).click();
    await page.locator('.quick-input-title', { hasText: 'Add a scenario' }).waitFor();
    await page.locator('.quick-input-box input').fill('"Ada Lovelace"');
    await page.keyboard.press('Enter');
    await code.lenses().toContain('leaks when this fails · Debug');
    expect(fs.readFileSync(path.join(code.folder, 'greet/ordeal.json'), 'utf8')).toContain('"Ada Lovelace"');
  });

  test('it asks which program, and still knows after the server has died', async () => {
    await code.open('shared.c');
    await code.command('Ordeal: Torture This File');
    await code.texts('.quick-input-list .monaco-list-row:visible').toEqual(['one', 'two']);
    await code.pick('two', 'two');
    await code.count('.squiggly-warning').toBe(1);

    const [server] = await code.languageServers();
    process.kill(server, 'SIGKILL');
    await code.count('.squiggly-warning').toBe(0);
    await code.command('Ordeal: Torture This File');
    await code.count('.squiggly-warning').toBe(1);
    const [second] = await code.languageServers();
    await code.command('Ordeal: Restart the Server');
    await expect.poll(() => code.languageServers(), WAIT).toEqual([expect.not.toBeOneOf([server, second])]);
  });

  test('the Testing view runs and debugs a scenario', async () => {
    await code.command('Testing: Focus on Test Explorer View');
    const row = (text) => page.locator('.test-explorer .monaco-list-row', { hasText: text });
    // Rows move from under the mouse while files are being listed.
    await code.count('.test-explorer .monaco-list-row').toBe(10);
    const act = async (text, label) => {
      await row(text).hover();
      await row(text).locator(`[aria-label^="${label}"]`).click();
    };
    await act('leaky.c', 'Run Test');
    await row('leaky.c').locator('.codicon-testing-passed-icon').waitFor();
    await act('greet/ordeal.json', 'Run Test');
    await row('greet/ordeal.json').locator('.codicon-testing-failed-icon').waitFor();
    await row('greet/ordeal.json')
      .locator('.monaco-tl-twistie')
      .click({ modifiers: ['Alt'] });
    await row('Ada Lovelace').locator('.codicon-testing-failed-icon').waitFor();
    await code.screenshot('testing');
    await act('Ada Lovelace', 'Debug Test');
    await code.count('.debug-top-stack-frame-line').toBeGreaterThan(0);
    await code.command('Focus on Call Stack View');
    await code.frames().toEqual(['main greet.c 8']);
    await code.debugButton('Stop').click();
    await code.count('.debug-toolbar:visible').toBe(0);
  });

  test("a task's findings reach the Problems panel", async () => {
    await code.command('Ordeal: Clear Findings');
    await code.quickOpen('task freed', 'freed');
    await code.texts('.xterm-rows').toEqual(containing(/ordeal: 1 error/));
    await code.command('Problems: Focus on Problems View');
    await code.problems().toEqual([expect.stringMatching(/use-after-free \[Ln 9,/)]);
  });

  test('the walkthrough opens', async () => {
    await code.command('Welcome: Open Walkthrough...');
    await code.pick('Ordeal', 'Get started with Ordeal');
    await code.texts('.getting-started-step .step-title').toEqual(containing(/Torture a file/, /Fix it and save/));
  });
});
