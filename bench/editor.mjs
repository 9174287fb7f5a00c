// The language server's speed and memory: node bench/editor.mjs [SAVES]. Exits 1 if it misses a goal.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { createProtocolConnection } from 'vscode-languageserver-protocol/node';
import { root, temporaryFolder } from '../scripts/lib/project.mjs';

const SAVES = Number(process.argv[2] ?? 500);
const WARM_SAVES = Math.ceil(SAVES / 5);
const IDLE_MS = 15_000;

/** Each number gives new text, so that no cache has seen it, and a leak on a line of its own. */
const program = (number, nodes = 20) => `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct node { struct node *next; char *name; };
static void drop(struct node *list) {
  while (list) { struct node *next = list->next; free(list->name); free(list); list = next; }
}
int main(void) {
  struct node *list = NULL;
  for (int i = 0; i < ${nodes}; i++) {
    struct node *node = malloc(sizeof *node + ${number});
    if (!node) { drop(list); return 1; }
    *node = (struct node){ list, strdup("name") };
    if (!node->name) { drop(list); ${number % 2 ? '' : 'free(node); '}return 1; }
    list = node;
  }
  puts(list->name);
  drop(list);
}
`;

const scratch = temporaryFolder();
const workspace = path.join(scratch, 'workspace');
const file = path.join(workspace, 'main.c');
const uri = pathToFileURL(file).href;
fs.mkdirSync(workspace);
fs.writeFileSync(file, program(0));

const server = spawn(process.execPath, [path.join(root, 'dist/server.js'), '--stdio'], {
  stdio: ['pipe', 'pipe', 'inherit'],
  env: { ...process.env, XDG_CACHE_HOME: path.join(scratch, 'cache') },
});
const connection = createProtocolConnection(server.stdout, server.stdin);
const next = (method, fits = () => true) =>
  new Promise((resolve) => connection.onNotification(method, (params) => fits(params) && resolve(performance.now())));
const torture = () =>
  connection.sendRequest('workspace/executeCommand', { command: 'ordeal.tortureFile', arguments: [uri] });
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];
const megabytes = () => /VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${server.pid}/status`, 'utf8'))[1] / 1024;
const cpuMs = () =>
  fs
    .readdirSync(`/proc/${server.pid}/task`)
    .reduce(
      (sum, task) => sum + parseInt(fs.readFileSync(`/proc/${server.pid}/task/${task}/schedstat`, 'utf8')) / 1e6,
      0,
    );

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

let version = 1;
const type = (text) =>
  connection.sendNotification('textDocument/didChange', {
    textDocument: { uri, version: ++version },
    contentChanges: [{ text }],
  });

/** The saves make a leak and mend it in turn. The time is until both the diagnostics and the run's end have come. */
async function save(number) {
  await type(program(number));
  fs.writeFileSync(file, program(number));
  const shown = next('textDocument/publishDiagnostics', ({ diagnostics }) => diagnostics.length === number % 2);
  const ended = next('ordeal/report');
  return timed(() =>
    Promise.all([connection.sendNotification('textDocument/didSave', { textDocument: { uri } }), shown, ended]),
  );
}

function report(name, value, unit, goal) {
  console.log(`${name}: ${value.toFixed(1)}${unit} (goal: at most ${goal}${unit})`);
  if (value > goal) process.exitCode = 1;
}

connection.listen();
const rootUri = pathToFileURL(workspace).href;
await connection.sendRequest('initialize', { rootUri, capabilities: {}, initializationOptions: { extension: true } });
await connection.sendNotification('initialized', {});
await connection.sendNotification('textDocument/didOpen', {
  textDocument: { uri, languageId: 'c', version, text: program(0) },
});
await torture();

const [saves, compiles] = [[], []];
let warm;
for (let number = 1; number <= SAVES; number++) {
  saves.push(await save(number));
  compiles.push(await timed(() => execFileSync('cc', ['-g', file, '-o', path.join(scratch, 'plain')])));
  if (number === WARM_SAVES) warm = await sleep(IDLE_MS).then(megabytes);
}
const [saveMs, compileMs] = [saves, compiles].map((times) => quantile(times, 0.5));
report(
  `save to diagnostics, ${saveMs.toFixed(0)} ms, over cc -g, ${compileMs.toFixed(0)} ms`,
  saveMs / compileMs,
  'x',
  3,
);

await sleep(IDLE_MS);
report('memory when idle', megabytes(), ' MB', 150);
report(`growth from save ${WARM_SAVES} to save ${SAVES}`, megabytes() - warm, ' MB', 10);
const before = cpuMs();
await sleep(5000);
report('processor time in 5 idle seconds', cpuMs() - before, ' ms', 5);

await type(program(1, 20_000));
const answers = [];
let running = true;
void torture().finally(() => (running = false));
while (running) {
  answers.push(await timed(() => connection.sendRequest('textDocument/codeLens', { textDocument: { uri } })));
  await sleep(10);
}
report(`slowest of ${answers.length} CodeLens answers during a run`, quantile(answers, 1), ' ms', 50);

await connection.sendRequest('shutdown');
await Promise.all([once(server, 'exit'), connection.sendNotification('exit')]);
