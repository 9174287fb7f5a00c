#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    uint64_t sum = 0;
    for (size_t size = 8; size < 24; size++) {
        unsigned char *bytes = malloc(size);
        if (!bytes) return 1;
        memset(bytes, 1, size);
        for (size_t at = 0; at + 4 <= size; at++) sum += *(const uint32_t *)(bytes + at);
        for (size_t at = 0; at + 8 <= size; at++) *(uint64_t *)(bytes + at) += sum;
        free(bytes);
    }
    return sum == 0;
}
