// Callers read the header that the pool puts before each block, where an older block used to be.
#include <stdio.h>
#include <string.h>

static _Alignas(16) char memory[512];
static size_t used;
#define LENGTH(text) (((size_t *)(text))[-2])

// ordeal: allocates size
static char *take(size_t size) {
    if (size + 16 > sizeof memory - used) return NULL;
    char *text = memory + used + 16;
    used += 16 + (size + 15) / 16 * 16;
    LENGTH(text) = size;
    return text;
}

// ordeal: resets
static void reset(void) { used = 0; }

int main(void) {
    for (size_t size = 0; size < 50; size += 16) {
        for (int i = 0; i < 4; i++) {
            char *text = take(size);
            if (text) printf("%zu\n", strnlen(memset(text, 'a', LENGTH(text)), size));
        }
        reset();
    }
    return 0;
}
