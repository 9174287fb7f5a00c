// Redzones keep a pool's alignment, and leave alone slots that cannot grow. A stranger's pointer never reaches the pool.
// RUN: --pool-redzones redzones-keep-promises.c
#include <assert.h>
#include <stdint.h>
#include <string.h>

static _Alignas(256) char memory[8192];
static size_t used;
static char slots[3][32], tiny[1024];
static int slots_used, tiny_used;

// ordeal: allocates count * size zeroed
static void *take_aligned(size_t count, size_t size, size_t align) {
    used = (used + align - 1) / align * align + count * size;
    return memset(memory + used - count * size, 0, count * size);
}

// ordeal: allocates size
static void *take_lines(size_t size) { return memory + (used = (used + 63) / 64 * 64 + size) - size; }

// ordeal: allocates size
static void *slot_or_null(size_t size) { return size > 32 ? NULL : slots[slots_used++]; }

// ordeal: allocates size
static void *slot_or_assert(size_t size) {
    assert(size <= 32);
    return slots[slots_used++];
}

// ordeal: allocates size
static void *take_tiny(unsigned char size) { return tiny + (tiny_used += size) - size; }

// ordeal: releases block
static void give_back(void *block) { memset(block, 0, 1); }

int main(void) {
    for (int round = 0; round < 3; round++)
        if ((uintptr_t)take_aligned(3, 5, 256) % 256 || (uintptr_t)take_lines(10) % 64) __builtin_trap();
    char *blocks[] = { slot_or_null(32), slot_or_assert(32), take_tiny(250), take_tiny(250) };
    for (int i = 0; i < 4; i++)
        if (blocks[i]) memset(blocks[i], i, i < 2 ? 32 : 250);
    for (int i = 0; i < 4; i++)
        if (blocks[i] && blocks[i][31] != i) __builtin_trap();
    for (int i = 0; i < 4; i++)
        if (blocks[i]) give_back(blocks[i]);
    char stranger[8];
    give_back(stranger); // EXPECT invalid-free
    return 0;
}
