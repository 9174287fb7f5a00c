// What building costs: node bench/build.mjs
// Fails if a one-line edit in 500 files takes over 1.5 times the project's own `make` plus 50 ms.
import { execaSync } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { manifest, root, temporaryFolder } from '../scripts/lib/project.mjs';

const [FILES, BULK_FILES, ROUNDS] = [500, 50_000, 11];
const scratch = temporaryFolder();
const env = { XDG_CACHE_HOME: path.join(scratch, 'cache') };
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

const part = (index, number) =>
  `#include "parts.h"\nint part${index}(const char *text) { return strlen(text) + ${number}; }\n`;

function generate(name, count) {
  const folder = path.join(scratch, name);
  const indexes = [...Array(count).keys()];
  const each = (line) => indexes.map(line).join('\n');
  for (const index of indexes) write(`${folder}/src/part${index}.c`, part(index, 0));
  write(
    `${folder}/src/parts.h`,
    `#include <stdio.h>\n#include <string.h>\n${each((i) => `int part${i}(const char *);`)}\n`,
  );
  write(`${folder}/src/main.c`, `#include "parts.h"\nint main(void) {\n${each((i) => `part${i}("");`)}\n}\n`);
  write(
    `${folder}/Makefile`,
    `CFLAGS = -g -MMD\nOBJECTS = $(patsubst %.c,%.o,$(wildcard src/*.c))\napp: $(OBJECTS)\n\t$(CC) $^ -o $@\n-include $(OBJECTS:.o=.d)\n`,
  );
  return folder;
}

function ordeal(cwd) {
  const { stdout } = execaSync(process.execPath, [path.join(root, manifest.bin.ordeal), 'run', '--format=json'], {
    cwd,
    env,
  });
  return JSON.parse(stdout).timings.buildMs;
}

const make = (cwd, ...args) => execaSync('make', args, { cwd }).durationMs;

function compare(label, [ours, theirs], theirName) {
  console.log(`${label}: ${ours.toFixed(0)} ms; ${theirName}: ${theirs.toFixed(0)} ms; ${(ours / theirs).toFixed(2)}x`);
  return [ours, theirs];
}

/** The medians of two measurements, taken in turn so that a busy moment slows both alike. */
function alternate(measureBoth) {
  const rounds = Array.from({ length: ROUNDS }, (_, round) => measureBoth(round + 1));
  return [0, 1].map((side) => median(rounds.map((round) => round[side])));
}

const large = generate('large', FILES);
compare(`${FILES} files, from scratch`, [ordeal(large), make(large, '-j2')], 'make -j2');
const unchanged = alternate(() => [ordeal(large), make(large)]);
compare(`${FILES} files, unchanged`, unchanged, 'make');
const edited = alternate((round) => {
  write(`${large}/src/part7.c`, part(7, round));
  const own = make(large);
  return [ordeal(large), own];
});
const [ours, own] = compare(`${FILES} files, one line edited`, edited, 'make');
if (ours > 1.5 * own + 50) process.exitCode = 1;

const [lean, bulky] = [generate('lean', 5), generate('bulky', 5)];
const bulkFolders = ['.git/objects', 'node_modules', 'data'];
for (let index = 0; index < BULK_FILES; index++)
  write(`${bulky}/${bulkFolders[index % 3]}/${index % 100}/${index}.txt`, 'x');
write(`${bulky}/huge.bin`, '');
fs.truncateSync(`${bulky}/huge.bin`, 2 * 1024 ** 3);
const bulk = `With ${BULK_FILES} idle files and one of 2 GiB`;
compare(`${bulk}, from scratch`, [ordeal(bulky), ordeal(lean)], 'without');
const again = alternate(() => [ordeal(bulky), ordeal(lean)]);
compare(`${bulk}, unchanged`, again, 'without');
