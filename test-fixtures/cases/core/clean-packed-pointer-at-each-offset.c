// Each inner block is held only by the last eight bytes of an outer one, at every offset from a word's start.
#include <stdlib.h>
#include <string.h>

static char *outer[8];

int main(void) {
    for (size_t offset = 0; offset < 8; offset++) {
        if (!(outer[offset] = calloc(1, offset + sizeof(void *)))) return 1;
        void *inner = malloc(8);
        memcpy(outer[offset] + offset, &inner, sizeof inner);
    }
    return 0;
}
