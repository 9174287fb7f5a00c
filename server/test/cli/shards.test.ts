import { expect, test } from 'vitest';
import { CLEAN, sandbox } from './sandbox';

const SEVERAL_BUGS = `#include <stdlib.h>
static int rows(void) {
    char *row[9];
    for (int i = 0; i < 9; i++) {
        row[i] = malloc(8);
        if (!row[i]) return 1;
    }
    for (int i = 0; i < 9; i++) free(row[i]);
    return 0;
}
int main(void) {
    if (!malloc(3)) return 1;
    char *unchecked = malloc(1);
    *unchecked = 0;
    free(unchecked);
    return rows();
}
`;

async function runShards({ json, write }, count) {
  const names = [];
  for (let index = 1; index <= count; index++) {
    names.push(`../shard-${index}.json`);
    write(names.at(-1), JSON.stringify(await json(['run', '--exhaustive', '--shard', `${index}/${count}`])));
  }
  return names;
}

test('merged shards give the findings of a single run', async () => {
  const box = sandbox({ 'a.c': SEVERAL_BUGS });
  const single = await box.json(['run', '--exhaustive']);
  const merged = await box.json(['merge', ...(await runShards(box, 3))]);
  expect(single.findings.map(({ kind }) => kind)).toEqual(['leak', 'leak', 'null-deref']);
  expect(merged.findings).toEqual(single.findings);
  expect(merged).toMatchObject({ verdict: 'findings', points: { total: 11, tried: 11 }, incomplete: false });
});

test('merge exits 0 only with every shard once', async () => {
  const box = sandbox({ 'a.c': CLEAN });
  const [one, two] = await runShards(box, 2);
  expect((await box.ordeal(['merge', two, one])).exitCode).toBe(0);
  expect((await box.ordeal(['merge', one, one])).exitCode).toBe(3);
  expect(await box.ordeal(['merge', one])).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining('Shard 2/2 is missing'),
  });
});
