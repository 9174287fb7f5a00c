// No wrapper checks swab, so only guard bytes and guard pages can see this.
#define _GNU_SOURCE
#include <stdlib.h>
#include <unistd.h>

int main(void) {
    char *block = malloc(10);
    if (!block) return 1;
    void *hint = malloc(1); // TRIGGER
    swab("abcdefghijkl", block, hint ? 10 : 12); // EXPECT overrun
    free(hint);
    free(block);
    return 0;
}
