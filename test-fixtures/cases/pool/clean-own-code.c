// Functions without comments that walk the free list, restock the pool or grow a block in place are the pool's too.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct link { struct link *next; };
struct pool { struct link *free; char *memory; size_t slot_size; };

// ordeal: allocates pool->slot_size from pool
static void *pool_get(struct pool *pool) {
    struct link *link = pool ? pool->free : NULL;
    if (link) pool->free = link->next;
    return link;
}

// ordeal: releases block
static int pool_put(struct pool *pool, void *block) {
    if (!block) return -1;
    ((struct link *)block)->next = pool->free;
    pool->free = block;
    return 0;
}

static void pool_stock(struct pool *pool) {
    pool->free = NULL;
    memset(pool->memory, 0, 4 * pool->slot_size);
    for (size_t i = 0; i < 4; i++) pool_put(pool, pool->memory + i * pool->slot_size);
}

static int count_free(const struct pool *pool) {
    int count = 0;
    for (const struct link *link = pool->free; link; link = link->next) count++;
    return count;
}

static char arena[256];
static size_t top;

// ordeal: allocates size
static char *arena_take(size_t size) { return size > sizeof arena - top ? NULL : arena + (top += size) - size; }

// ordeal: resets
static void arena_clear(void) { top = 0; }

static char *arena_grow(char *text, size_t size, size_t more) {
    if (text + size != arena + top || more > sizeof arena - top) return arena_take(size + more);
    top += more;
    return text;
}

int main(void) {
    struct pool pool = { NULL, malloc(4 * 24), 24 };
    if (!pool.memory) return 1;
    for (int round = 0; round < 2; round++) {
        pool_stock(&pool);
        pool_put(&pool, pool_get(NULL));
        pool_put(&pool, pool_get(&pool));
        if (count_free(&pool) != 4) __builtin_trap();
    }
    free(pool.memory);
    arena_take(100);
    arena_clear();
    char *text = arena_take(3);
    if (!text || !(text = arena_grow(text, 3, 60))) return 1;
    memset(text, 'a', 62);
    text[62] = '\0';
    return puts(text) < 0;
}
