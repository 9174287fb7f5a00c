// From a save to its diagnostics, and what the language server costs: node bench/editor.mjs [latency] [vscode] [life].
// With no word it runs all three parts. Exits 1 if a goal is missed.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { temporaryFolder } from '../scripts/lib/project.mjs';
import { chromium, tools, Workbench } from '../scripts/lib/workbench.mjs';
import { CHANGING_LINE, changingLine, program, SIZES } from './editor/program.mjs';
import { Server } from './editor/server.mjs';

const SAVES = { small: 40, large: 10 };
const LIFE_SAVES = 500;
const IDLE_MS = 20_000;
const output = path.join(temporaryFolder(), 'plain');

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function report(name, value, unit, goal) {
  console.log(`${name}: ${value.toFixed(1)}${unit}${goal === undefined ? '' : ` (goal: at most ${goal}${unit})`}`);
  if (value > goal) process.exitCode = 1;
}

/** Saves make a leak and mend it in turn, each followed by a plain compilation of the same file. */
async function compareWithCompiler(title, count, file, save, goal) {
  const times = { 'a leak shows': [], 'a mended leak goes': [] };
  const compiles = [];
  for (let number = 1; number <= count; number++) {
    times[number % 2 ? 'a leak shows' : 'a mended leak goes'].push(await save(number));
    compiles.push(await timed(() => execFileSync('cc', ['-g', file, '-o', output])));
  }
  const compileMs = quantile(compiles, 0.5);
  for (const [event, all] of Object.entries(times)) {
    const ms = quantile(all, 0.5);
    report(
      `${title}: ${event} after ${ms.toFixed(0)} ms; over cc -g, ${compileMs.toFixed(0)} ms`,
      ms / compileMs,
      'x',
      goal,
    );
  }
}

async function latency() {
  for (const [name, size] of Object.entries(SIZES)) {
    const server = new Server();
    await server.start(program(size, 0));
    const save = async (number) => (await server.save(program(size, number), number % 2)).shown;
    await compareWithCompiler(`server, ${name}`, SAVES[name], server.file, save, 3);

    const answers = [];
    for (const number of [101, 102, 103, 104]) {
      let isRunning = true;
      void server.save(program(size, number), number % 2).finally(() => (isRunning = false));
      for (await sleep(10); isRunning; await sleep(10)) answers.push(await timed(() => server.lenses()));
    }
    report(`server, ${name}: median CodeLens answer during a run`, quantile(answers, 0.5), ' ms');
    report(`server, ${name}: slowest of ${answers.length}`, quantile(answers, 1), ' ms', 50);
    await server.stop();
  }
}

/** Runs in the page: the milliseconds from the next Ctrl+S until so many warnings are underlined. */
function untilSquiggles(count) {
  const { document, MutationObserver } = globalThis;
  globalThis.squiggled = new Promise((resolve) => {
    let start;
    globalThis.addEventListener(
      'keydown',
      ({ key }) => key.toLowerCase() === 's' && (start ??= performance.now()),
      true,
    );
    const observer = new MutationObserver(() => {
      if (!start || document.querySelectorAll('.squiggly-warning').length !== count) return;
      observer.disconnect();
      resolve(performance.now() - start);
    });
    observer.observe(document.querySelector('.editor-instance'), { childList: true, subtree: true });
  });
}

async function vscode() {
  if (!tools || !chromium) throw new Error('This part needs Chromium, and node scripts/install-ci-tools.mjs.');
  const code = new Workbench();
  try {
    await code.start({ trusted: true, settings: { 'editor.quickSuggestions': { other: 'off' } } });
    const { page } = code;
    for (const [name, size] of Object.entries(SIZES)) {
      await code.openFolder(name, { 'main.c': program(size, 0) });
      await code.open('main.c');
      await code.command('Ordeal: Torture This File');
      await page.locator('[id="ordeal.ordeal.status"] .codicon-check').waitFor();
      await code.goTo(CHANGING_LINE);
      const save = async (number) => {
        for (const key of ['End', 'Shift+Home']) await page.keyboard.press(key);
        await page.keyboard.insertText(changingLine(number).trim());
        // Lets the workbench finish with the edit, as a hand on its way to Ctrl+S would.
        await sleep(700);
        await page.evaluate(untilSquiggles, number % 2);
        await page.keyboard.press('Control+S');
        const ms = await page.evaluate(() => globalThis.squiggled);
        await page.locator('[id="ordeal.ordeal.status"] .codicon-sync').waitFor({ state: 'detached' });
        await sleep(700);
        return ms;
      };
      await compareWithCompiler(`VS Code, ${name}`, SAVES.large, path.join(code.folder, 'main.c'), save);
    }
  } finally {
    await code.stop();
  }
}

async function life() {
  const server = new Server();
  await server.start(program(SIZES.small, 0));
  let warm;
  for (let number = 1; number <= LIFE_SAVES; number++) {
    await server.save(program(SIZES.small, number), number % 2);
    if (number === LIFE_SAVES / 5) warm = await sleep(IDLE_MS).then(() => server.megabytes);
  }
  await sleep(IDLE_MS);
  report(`memory when idle after ${LIFE_SAVES} saves`, server.megabytes, ' MB', 150);
  report(`growth since save ${LIFE_SAVES / 5}`, server.megabytes - warm, ' MB', 10);
  const before = server.cpuMs;
  await sleep(5000);
  report('processor time in 5 idle seconds', server.cpuMs - before, ' ms', 5);
  await server.stop();
}

const parts = { latency, vscode, life };
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
const unknown = wanted.find((name) => !Object.hasOwn(parts, name));
if (unknown) throw new Error(`There is no part called ${unknown}. Choose from ${Object.keys(parts).join(', ')}.`);
for (const name of wanted) await parts[name]();
