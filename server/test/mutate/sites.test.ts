import { expect, test } from 'vitest';
import { planted } from '../../src/mutate/plant';
import { findSites } from '../../src/mutate/sites';
import { SourceFile } from '../../src/source/sources';

const HEADER = new SourceFile(
  'a.h',
  Buffer.from(`typedef struct node { struct node *next; int count; void (*visit)(void); char **rows; } *link;
link find(int key);
int size(void);
extern char *shared;`),
);

async function sitesOf(text: string | Buffer) {
  const source = new SourceFile('a.c', Buffer.from(text));
  return findSites([source], [source, HEADER]);
}

const inFunction = (body) => `int f(char *p, char **all, int n, link node) {\n${body}\n}\n`;

test.each([
  ['free(p);', ['(void)(p);', 'free(p), free(p);']],
  ['free(all[n++]);', ['(void)(all[n++]);']],
  ['return free(p), 0;', ['return (void)(p), 0;', 'return (free(p), free(p)), 0;']],
  ['fclose(out);', ['(void)(out);']],
  ['if (close(n) != 0) n++;', ['if (((void)(n), 0) != 0) n++;']],
  ['pthread_mutex_unlock(&lock);', ['(void)(&lock);']],
  ['p = malloc(strlen(p) + 1);', ['p = malloc(strlen(p));']],
  ['p = malloc(n * sizeof *p);', ['p = malloc(n * sizeof *p - 1);']],
  ['p = realloc(p, n << 1);', ['p = realloc(p, (n << 1) - 1);']],
  ['p = calloc(n, 4);', ['p = calloc(n - 1, 4);']],
  ['p = calloc(1, n);', ['p = calloc(1, n - 1);']],
  ['while (n < 3) n++;', ['while (n <= 3) n++;']],
  ['if (!p) return 1;', ['if (0) return 1;']],
  ['if (NULL != x || n) n++;', ['if (1 || n) n++;']],
  ['if (p == 0) n++;', ['if (0) n++;']],
  ['return p ? *p : 0;', ['return 1 ? *p : 0;']],
  ['if (!(p = strdup(p))) n++;', ['if (((p = strdup(p)), 0)) n++;']],
  ['if (!find(n)) n++;', ['if ((find(n), 0)) n++;']],
  ['if (!node || !node->next) n++;', ['if (0 || !node->next) n++;', 'if (!node || 0) n++;']],
  ['if (!node->rows[n]) n++;', ['if (0) n++;']],
  ['if (node->visit) n++;', ['if (1) n++;']],
  ['if (!*all && shared) n++;', ['if (0 && shared) n++;', 'if (!*all && 1) n++;']],
  ['if (p) free(p);', ['if (p) (void)(p);', 'if (p) free(p), free(p);']],
  ['if (!n || n == 0 || !*p || !node->count || !size() || !unknown || !all[0][0]) n++;', []],
  ['{ int shared = 0; if (shared) n++; }', []],
  ['if (n < 0) n = n << 1;', []],
  ['assert(n < 3); n = sizeof(malloc(2)); puts("free(p);"); /* free(p); */', []],
  ['#if A < 3\nn++;\n#endif', []],
])('%s', async (body, expected) => {
  expect((await sitesOf(inFunction(body))).map(({ mutant }) => mutant.diff.after)).toEqual(expected);
});

test('a mutant over several lines keeps every line where it is', async () => {
  const text = inFunction('if (p ==\n    NULL) return 1;\nfree(all[ // which\n  n]);\nreturn 0;');
  const sites = await sitesOf(text);
  expect(sites.map(({ mutant }) => mutant.operator)).toEqual(['drop-null-check', 'drop-free', 'double-free']);
  for (const { source, edits } of sites) expect(planted(source, edits).toString().split('\n')[5]).toBe('return 0;');
  expect(sites[0].mutant.diff).toEqual({ before: 'if (p == NULL) return 1;', after: 'if (0 ) return 1;' });
  expect(sites[2].mutant.diff.after).toBe('n]), free(all[ n]);');
});

test.each(['latin1', 'utf8'] as const)('no other byte of a %s file with CRLF changes', async (encoding) => {
  const saved = (call) =>
    Buffer.from(inFunction(`// äöü ß\nputs("café"); ${call}(p); // é`).replaceAll('\n', '\r\n'), encoding);
  const [{ source, edits, mutant }] = await sitesOf(saved('free'));
  expect(planted(source, edits)).toEqual(saved('(void)'));
  expect(mutant.location).toMatchObject({ line: 3, column: 15, endColumn: 22 });
});

test('ids are distinct, and survive edits elsewhere', async () => {
  const text = inFunction('free(p);\nfree(p);');
  const idsOf = async (source) => (await sitesOf(source)).map(({ mutant }) => mutant.id);
  expect(new Set(await idsOf(text)).size).toBe(4);
  expect((await idsOf(`void g(char *p) {\nfree(p);\n}\n${text}`)).slice(2)).toEqual(await idsOf(text));
});

test('a long file is planted in beyond its first region', async () => {
  const text = Array.from({ length: 2000 }, (_, n) => `void f${n}(char *p) {\n  free(p);\n}\n\n`).join('');
  const { source, edits, mutant } = (await sitesOf(text)).at(-2);
  expect(mutant).toMatchObject({ function: 'f1999', location: { line: 7998 } });
  expect(planted(source, edits).toString()).toBe(text.replace(/free(\(p\);\n\}\n\n)$/, '(void)$1'));
});
