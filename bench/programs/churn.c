// Keeps replacing buffers of 16 bytes to 8 KiB in a cache of 20,000.
#include <stdlib.h>
#include <string.h>

enum { KEPT = 20000 };
static char *cache[KEPT];

int main(void) {
    for (int i = 0; i < 25 * KEPT; i++) {
        size_t size = (size_t)16 << rand() % 9;
        size += (size_t)rand() % size;
        char **entry = &cache[rand() % KEPT];
        free(*entry);
        if ((*entry = malloc(size))) memset(*entry, i, size);
    }
    for (int i = 0; i < KEPT; i++) free(cache[i]);
    return 0;
}
