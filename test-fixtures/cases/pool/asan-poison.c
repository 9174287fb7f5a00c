// An arena that poisons its own memory needs no comment. The end of a block is exact to the byte.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void __asan_poison_memory_region(void const volatile *start, size_t size);
void __asan_unpoison_memory_region(void const volatile *start, size_t size);

static char *memory;
static size_t used;

static void *arena_take(size_t size) {
    char *block = memory + used;
    used += (size + 31) / 16 * 16;
    __asan_unpoison_memory_region(block, size);
    return block;
}

static void arena_reset(void) {
    used = 0;
    __asan_poison_memory_region(memory, 1000);
}

int main(void) {
    if (!(memory = malloc(1000))) return 1;
    arena_reset();
    char *name = memset(arena_take(13), 'a', 13), *town = memset(arena_take(5), 'b', 5);
    putchar(name[12]);
    putchar(name[13]); // EXPECT overrun
    putchar(town[-1]); // EXPECT underrun
    arena_reset();
    putchar(town[0]); // EXPECT use-after-free
    free(memory);
    return 0;
}
