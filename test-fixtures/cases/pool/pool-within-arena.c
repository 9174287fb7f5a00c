// Slots are cut from an arena's block. Giving the first slot back spares the others, and the arena's reset ends them all.
#include <stdio.h>

static _Alignas(16) char memory[1024];
static size_t used;
static struct slot { struct slot *next; long value; } *chunk, *spare;
static int cut;

// ordeal: allocates size
static void *arena_take(size_t size) { return size > sizeof memory - used ? NULL : memory + (used += size) - size; }

// ordeal: resets memory
static void arena_reset(void) { used = 0; }

// ordeal: allocates sizeof(struct slot)
static struct slot *slot_get(void) {
    if (!chunk && !(chunk = arena_take(4 * sizeof *chunk))) return NULL;
    return cut < 4 ? &chunk[cut++] : NULL;
}

// ordeal: releases slot
static void slot_put(struct slot *slot) { slot->next = spare, spare = slot; }

int main(void) {
    struct slot *first = slot_get(), *second = slot_get();
    if (!first || !second) return 1;
    first->value = second->value = 1;
    slot_put(first);
    printf("%ld\n", second->value);
    printf("%ld\n", first->value); // EXPECT use-after-free
    arena_reset();
    printf("%ld\n", second->value); // EXPECT use-after-free
    return 0;
}
