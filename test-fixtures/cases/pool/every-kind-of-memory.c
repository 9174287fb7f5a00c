// Unaligned blocks on the stack, in a mapping, in a global and in the heap. A reset spares other pools.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct { char *next, *end, *base; } Arena;
typedef char *Text;

// ordeal: allocates size from arena unfailing
static inline __attribute__((always_inline)) Text take(Arena *arena, int size) {
    if (size > arena->end - arena->next) abort();
    return (arena->next += size) - size;
}

// ordeal: resets arena
static void clear(Arena *arena) { arena->next = arena->base; }

static char global[64];

int main(void) {
    char local[64], *heap = malloc(64), *mapped = mmap(NULL, 64, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!heap || mapped == MAP_FAILED) return free(heap), 1;
    char *memories[] = { local, mapped, global, heap }, *kept[4], *unset[4];
    Arena arenas[4];
    for (int i = 0; i < 4; i++) {
        arenas[i] = (Arena){ memories[i], memories[i] + 64, memories[i] };
        kept[i] = strcpy(take(&arenas[i], 3), "ab");
        unset[i] = take(&arenas[i], 7);
        unset[i][2] = 'c';
        putchar(unset[i][2]);
    }
    putchar(unset[0][1]); // EXPECT uninit
    putchar(unset[1][6]); // EXPECT uninit
    putchar(unset[2][0]); // EXPECT uninit
    putchar(unset[3][3]); // EXPECT uninit
    clear(&arenas[0]);
    putchar(kept[0][0]); // EXPECT use-after-free
    puts(kept[1]);
    clear(&arenas[1]);
    puts(kept[1]); // EXPECT use-after-free
    clear(&arenas[2]);
    putchar(kept[2][2]); // EXPECT use-after-free
    clear(&arenas[3]);
    kept[3][1] = 'x'; // EXPECT use-after-free
    free(heap);
    return 0;
}
