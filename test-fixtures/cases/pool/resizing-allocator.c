// One function allocates, resizes and releases. The old block survives a failure, and only the grown part is unset.
// RUN: --pool-redzones resizing-allocator.c
#include <stdio.h>
#include <string.h>

static _Alignas(16) char memory[4096];
static size_t used;

// ordeal: allocates size
// ordeal: releases block old_size
static void *resize(void *block, size_t old_size, size_t size) {
    if (block && ((size_t *)block)[-1] != old_size) __builtin_trap();
    if (size == 0 || size + 32 > sizeof memory - used) return NULL;
    size_t *fresh = (size_t *)(memory + used) + 2;
    used += 16 + (size + 15) / 16 * 16;
    fresh[-1] = size;
    return block ? memcpy(fresh, block, old_size < size ? old_size : size) : fresh;
}

int main(void) {
    char *text = resize(NULL, 0, 6);
    if (!text) return 1;
    strcpy(text, "hello");
    char *longer = resize(text, 6, 40);
    if (!longer) {
        puts(text);
        resize(text, 6, 0);
        return 1;
    }
    puts(longer);
    putchar(longer[20]); // EXPECT uninit
    putchar(text[0]); // EXPECT use-after-free
    putchar(longer[40]); // EXPECT overrun
    putchar(longer[-1]); // EXPECT underrun
    resize(longer, 6, 0); // EXPECT invalid-free
    return 0;
}
