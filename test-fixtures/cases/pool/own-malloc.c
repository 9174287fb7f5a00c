// A program's own malloc is a pool without any comment. libc allocates from it too.
#include <stdio.h>
#include <string.h>

static _Alignas(16) char heap[1 << 16];
static size_t used;

void *malloc(size_t size) {
    if (size > sizeof heap / 2 || size + 32 > sizeof heap - used) return NULL;
    size_t *block = (size_t *)(heap + used) + 2;
    used += 16 + (size + 15) / 16 * 16;
    block[-1] = size;
    return block;
}

void free(void *block) {
    if (block && ((char *)block < heap || (char *)block > heap + sizeof heap)) __builtin_trap();
}

void *calloc(size_t count, size_t size) { return malloc(count * size); }

void *realloc(void *old, size_t size) {
    void *block = malloc(size);
    if (block && old) memcpy(block, old, ((size_t *)old)[-1] < size ? ((size_t *)old)[-1] : size);
    if (block) free(old);
    return block;
}

int main(void) {
    char *copy = strdup("copy");
    if (!copy) return 1;
    puts(copy);
    free(copy);
    int *numbers = malloc(2 * sizeof *numbers); // TRIGGER
    numbers[0] = 1; // EXPECT null-deref
    int *more = realloc(numbers, 4 * sizeof *more);
    if (!more) return 1;
    printf("%d\n", more[0]);
    printf("%d\n", more[3]); // EXPECT uninit
    printf("%d\n", numbers[0]); // EXPECT use-after-free
    free(more);
    return 0;
}
