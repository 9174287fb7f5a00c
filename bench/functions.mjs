// What torturing functions costs: node bench/functions.mjs
// Fails if 20 functions with 200 inputs each take over twice the time of compiling their file plus one second.
import fs from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from '../scripts/lib/project.mjs';
import { median, ordeal, timed } from './lib/measure.mjs';

const [FUNCTIONS, INPUTS, ROUNDS] = [20, 200, 7];
const cwd = temporaryFolder();

const SHAPES = [
  (n) => `uint32_t hash${n}(const uint8_t *data, size_t size) {
    uint32_t hash = ${n};
    for (size_t i = 0; i < size; i++) hash = hash * 31 + data[i];
    return hash;
}`,
  (n) => `size_t fields${n}(const char *text) {
    size_t count = 1;
    for (; *text; text++) count += *text == ',';
    return count;
}`,
  (n) => `size_t copy${n}(char *dst, size_t dst_size, const char *src, size_t src_len) {
    size_t count = src_len < dst_size ? src_len : dst_size;
    memcpy(dst, src, count);
    return count;
}`,
  (n) => `void reverse${n}(int *values, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        int first = values[i];
        values[i] = values[count - 1 - i];
        values[count - 1 - i] = first;
    }
}`,
  (n) => `char *upper${n}(const char *text) {
    char *copy = strdup(text);
    for (char *at = copy; at && *at; at++) *at &= ~32;
    return copy;
}`,
];

/** Each round has another text, as after an edit. */
function writeLibrary(round) {
  const functions = Array.from({ length: FUNCTIONS }, (_, n) => SHAPES[n % SHAPES.length](round * FUNCTIONS + n));
  const headers = ['stdint', 'stdlib', 'string'].map((name) => `#include <${name}.h>`);
  fs.writeFileSync(path.join(cwd, 'lib.c'), `${[...headers, ...functions].join('\n')}\n`);
}

const rounds = Array.from({ length: ROUNDS }, (_, round) => {
  writeLibrary(round);
  const compileMs = timed('cc', ['-g', '-c', 'lib.c', '-o', '/dev/null'], { cwd, reject: true });
  const { verdict, functions, points, timings, wholeMs: durationMs } = ordeal(cwd, ['lib.c']);
  const complete = functions.filter(({ inputs }) => inputs >= INPUTS).length;
  if (verdict !== 'clean' || complete < FUNCTIONS || points.tried < points.total)
    throw new Error(`${verdict}, with ${complete} functions and ${points.tried} of ${points.total} points`);
  return { compileMs, durationMs, ...timings, points: points.tried };
});

const [compileMs, durationMs, buildMs, runMs, points] = ['compileMs', 'durationMs', 'buildMs', 'runMs', 'points'].map(
  (field) => Math.round(median(rounds.map((round) => round[field]))),
);
const limitMs = 2 * compileMs + 1000;
console.log(`${FUNCTIONS} functions, ${INPUTS} inputs each, ${points} failure points: ${durationMs} ms`);
console.log(`of which building: ${buildMs} ms; running: ${runMs} ms`);
console.log(`compiling the file: ${compileMs} ms; limit: ${limitMs} ms; ${(durationMs / limitMs).toFixed(2)} of it`);
if (durationMs > limitMs) process.exitCode = 1;
