import { expect, test } from 'vitest';
import { asSubAllocator } from '../../src/pools/behaviour';
import { candidatesIn } from '../../src/pools/candidates';

async function contractsIn(text: string) {
  const found = await Promise.all(candidatesIn(text).map((candidate) => asSubAllocator(candidate.text, text)));
  return found.flatMap((one) => one?.contract ?? []);
}

test.each([
  [
    'allocates n',
    'static void *grab(size_t n) {\n if (n > LEFT - top) return NULL;\n void *p = area + top;\n top += ALIGN(n);\n return p;\n}',
  ],
  [
    'allocates size * count from a zeroed unfailing',
    'void *\npush(Arena *a, ptrdiff_t size, ptrdiff_t count, int align)\n{\n char *p = a->beg + pad;\n a->beg += count * size;\n memset(p, 0, count * size);\n return p;\n}',
  ],
  [
    'allocates sizeof(struct node)',
    'static struct node *node_new(void) {\n struct node *n = free_nodes;\n if (!n) return malloc(sizeof *n);\n free_nodes = n->next;\n return n;\n}',
  ],
  [
    'allocates pool->item_size from pool',
    'void *pool_get(pool_t *pool) {\n void *p = pool->free;\n if (p) pool->free = *(void **)p;\n return p;\n}\nvoid f(pool_t *p) { p->item_size = 1; }',
  ],
  [
    'allocates sizeof(Bullet)',
    'Bullet *bullet_alloc(void) {\n for (int i = 0; i < 9; i++)\n  if (!taken[i]) { taken[i] = 1; return &bullets[i]; }\n return 0;\n}',
  ],
  [
    'allocates size',
    'void *my_malloc(size_t size) {\n for (struct head *h = first; h; h = h->next)\n  if (h->is_free && h->size >= size) { h->is_free = 0; return h + 1; }\n return NULL;\n}',
  ],
])('offers "%s"', async (contract, text) => {
  expect(await contractsIn(text)).toEqual([contract]);
});

test.each([
  ['a wrapper', 'void *xmalloc(size_t n) {\n void *p = malloc(n);\n if (!p) exit(1);\n total += n;\n return p;\n}'],
  [
    'a wrapper with a header',
    'void *counted_alloc(size_t n) {\n size_t *p = malloc(n + 8);\n *p = n;\n total += n;\n return p + 1;\n}',
  ],
  ['a reader', 'void *next_bytes(struct reader *r, size_t n) {\n r->at += n;\n return r->data + r->at - n;\n}'],
  [
    'a growing array',
    'void *alloc_item(struct v *v, size_t n) {\n v->data = realloc(v->data, v->len + n);\n v->len += n;\n return v->data + v->len - n;\n}',
  ],
  [
    "a thread pool's queue",
    'struct job *pool_take(struct pool *p) {\n struct job *j = p->head;\n if (j) p->head = j->next;\n return j;\n}',
  ],
  ['a look-up', 'struct item *pool_get(struct pool *p, int i) {\n return &p->items[i];\n}'],
  ['a comment', '/*\n * void *arena_alloc(size_t n) { used += n; return base + used; }\n */'],
])('does not suspect %s', async (_, text) => {
  expect(await contractsIn(text)).toEqual([]);
});
