// One failure run leaves poison in a frame that has returned. A later one, too large to roll back, uses that memory.
// RUN: --jobs 1 clean-poison-left-on-the-stack.c
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>

static char table[64];

static void give_up(void) {
    char scratch[16384];
    ASAN_POISON_MEMORY_REGION(scratch + 64, sizeof scratch - 64);
}

static void clean_up(void) {
    char buffer[16384];
    memset(buffer, 0, sizeof buffer);
}

int main(void) {
    ASAN_POISON_MEMORY_REGION(table, sizeof table);
    char *large = malloc(8 << 20);
    if (!large) large = malloc(1 << 10);
    if (!large) return give_up(), 1;
    char *small = malloc(8);
    if (!small) clean_up();
    free(small);
    free(large);
    return 0;
}
