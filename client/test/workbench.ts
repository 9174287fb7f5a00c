// What the tests see of VS Code. Each assertion polls until it holds.
import path from 'node:path';
import { expect } from 'vitest';
import { PATIENCE_MS, Workbench } from '../../scripts/lib/workbench.mjs';

export const WAIT = { timeout: PATIENCE_MS, interval: 100 };

export class WatchedWorkbench extends Workbench {
  /** The texts of what a selector matches, with VS Code's no-break spaces as plain ones. */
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
  frames = () => this.texts('.debug-call-stack .stack-frame');
  count = (selector) => expect.poll(() => this.page.locator(selector).count(), WAIT);
  lens = (text) => this.page.locator('.codelens-decoration a:visible', { hasText: text }).first();
  debugButton = (label) => this.page.locator(`.debug-toolbar [aria-label^="${label}"]`);

  /** Set ORDEAL_SCREENSHOTS to a folder to get them. */
  async screenshot(name) {
    const folder = process.env.ORDEAL_SCREENSHOTS;
    if (folder) await this.page.screenshot({ path: path.join(folder, `${name}.png`) });
  }
}
