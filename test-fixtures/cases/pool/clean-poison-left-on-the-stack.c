// One failure run leaves poison in a frame that has returned. A later one, too large to roll back, uses that memory.
// RUN: --jobs 1 clean-poison-left-on-the-stack.c
#include <stdlib.h>
#include <string.h>

void __asan_poison_memory_region(void const volatile *start, size_t size);

static char table[64];

static void give_up(void) {
    char scratch[16384];
    __asan_poison_memory_region(scratch + 64, sizeof scratch - 64);
}

static void clean_up(void) {
    char buffer[16384];
    memset(buffer, 0, sizeof buffer);
}

int main(void) {
    __asan_poison_memory_region(table, sizeof table);
    char *large = malloc(8 << 20);
    if (!large) large = malloc(1 << 10);
    if (!large) return give_up(), 1;
    char *small = malloc(8);
    if (!small) clean_up();
    free(small);
    free(large);
    return 0;
}
