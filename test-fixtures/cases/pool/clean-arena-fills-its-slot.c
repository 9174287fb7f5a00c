// The arena's one block is as large as the slot that the arena lives in. Resetting the arena leaves the slot taken.
#include <stddef.h>
#include <string.h>

static _Alignas(16) char slots[8][256];
static int taken;

struct arena {
    char *base;
    size_t used;
};

// ordeal: allocates sizeof *slots
static void *slot_take(void) { return taken < 8 ? slots[taken++] : NULL; }

// ordeal: releases slot
static void slot_give(void *slot) { taken -= slot == slots[taken - 1]; }

// ordeal: allocates size from arena
static void *arena_take(struct arena *arena, size_t size) {
    if (size > sizeof *slots - arena->used) return NULL;
    arena->used += size;
    return arena->base + arena->used - size;
}

// ordeal: resets arena
static void arena_reset(struct arena *arena) { arena->used = 0; }

int main(void) {
    struct arena arena = {slot_take(), 0};
    if (!arena.base) return 1;
    char *text = arena_take(&arena, sizeof *slots);
    if (text) strcpy(text, "hello");
    arena_reset(&arena);
    slot_give(arena.base);
    return 0;
}
