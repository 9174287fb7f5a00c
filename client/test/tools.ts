// The editors and debuggers that tests drive. `node scripts/install-ci-tools.mjs` installs all but Chromium.
export { chromium, tools } from '../../scripts/lib/workbench.mjs';

/** A group's title, which says why it is skipped if it is. */
export function needing(title, needs) {
  const missing = Object.keys(needs).filter((name) => !needs[name]);
  if (missing.length > 0 && process.env.ORDEAL_NO_SKIP === '1') throw new Error(`${title} needs ${missing.join(', ')}`);
  return { title: missing.length > 0 ? `${title} (needs ${missing.join(', ')})` : title, skip: missing.length > 0 };
}
