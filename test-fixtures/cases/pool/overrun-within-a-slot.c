// A slot has no room for both redzones, but it has for the one after the block. Its chunks come from malloc.
// RUN: --pool-redzones overrun-within-a-slot.c
#include <stdlib.h>
#include <string.h>

union slot { union slot *next; _Alignas(64) char bytes[64]; };
struct pool { union slot *spare, *chunk; };

// ordeal: allocates size from pool
static void *pool_get(struct pool *pool, size_t size) {
    if (size > sizeof(union slot)) return NULL;
    if (!pool->chunk) {
        if (!(pool->spare = pool->chunk = aligned_alloc(64, 4 * sizeof(union slot)))) return NULL;
        for (int i = 0; i < 4; i++) pool->chunk[i].next = i < 3 ? &pool->chunk[i + 1] : NULL;
    }
    union slot *slot = pool->spare;
    if (slot) pool->spare = slot->next;
    return slot;
}

// ordeal: releases block
static void pool_put(struct pool *pool, void *block) {
    ((union slot *)block)->next = pool->spare;
    pool->spare = block;
}

int main(void) {
    struct pool pool = { 0 };
    char *name = pool_get(&pool, 20);
    if (name) pool_put(&pool, name);
    if ((name = pool_get(&pool, 5))) strcpy(name, "hello"); // EXPECT overrun
    free(pool.chunk);
    return 0;
}
