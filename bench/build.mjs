// What building costs: node bench/build.mjs
// Fails if a one-line edit in 500 files takes over 1.5 times the project's own `make` plus 50 ms.
import fs from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from '../scripts/lib/project.mjs';
import { ordeal, race, tell, timed } from './lib/measure.mjs';

const [FILES, BULK_FILES, ROUNDS] = [500, 50_000, 11];
const scratch = temporaryFolder();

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

const building = (cwd) => () => ordeal(cwd, []).timings.buildMs;
const make = (cwd, ...args) => timed('make', args, { cwd, reject: true });

const large = generate('large', FILES);
tell(`${FILES} files, from scratch, beside make -j2`, building(large)(), make(large, '-j2'));
tell(`${FILES} files, unchanged, beside make`, ...race([building(large), () => make(large)], ROUNDS));
const editAndMake = (round) => {
  write(`${large}/src/part7.c`, part(7, round + 1));
  return make(large);
};
const [own, ours] = race([editAndMake, building(large)], ROUNDS);
tell(`${FILES} files, one line edited, beside make`, ours, own);
if (ours > 1.5 * own + 50) process.exitCode = 1;

const [lean, bulky] = [generate('lean', 5), generate('bulky', 5)];
const bulkFolders = ['.git/objects', 'node_modules', 'data'];
for (let index = 0; index < BULK_FILES; index++)
  write(`${bulky}/${bulkFolders[index % 3]}/${index % 100}/${index}.txt`, 'x');
write(`${bulky}/huge.bin`, '');
fs.truncateSync(`${bulky}/huge.bin`, 2 * 1024 ** 3);
const bulk = `With ${BULK_FILES} idle files and one of 2 GiB`;
tell(`${bulk}, from scratch, beside without`, building(bulky)(), building(lean)());
tell(`${bulk}, unchanged, beside without`, ...race([building(bulky), building(lean)], ROUNDS));
