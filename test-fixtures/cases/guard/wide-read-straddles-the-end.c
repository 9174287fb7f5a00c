// Each read starts in whole bytes of the block, which is all that the compiler's check looks at.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static uint32_t sum_of_windows(const unsigned char *bytes, size_t size) {
    uint32_t sum = 0;
    for (size_t at = 0; at + 3 <= size; at++)
        sum += *(const uint32_t *)(bytes + at); // EXPECT overrun
    for (size_t at = 0; at + 7 <= size; at++)
        sum += *(const uint64_t *)(bytes + at); // EXPECT overrun
    return sum;
}

int main(void) {
    unsigned char *bytes = malloc(9);
    if (!bytes) return 1;
    unsigned char *grown = realloc(memset(bytes, 1, 9), 25);
    if (!grown) {
        free(bytes);
        return 1;
    }
    memset(grown, 1, 25);
    uint32_t sum = sum_of_windows(grown, 25);
    free(grown);
    return sum == 0;
}
