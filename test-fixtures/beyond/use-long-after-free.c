// 16 MiB are freed between the free and the use, and as much is then allocated again.
#include <stdlib.h>

enum { SIZE = 64 * 1024, COUNT = 256 };

int main(void) {
    static char *blocks[COUNT];
    char *stale = calloc(1, SIZE);
    if (!stale) return 1;
    free(stale);
    for (int i = 0; i < COUNT; i++) free(malloc(SIZE));
    for (int i = 0; i < COUNT; i++) blocks[i] = calloc(1, SIZE);
    int value = stale[0];
    for (int i = 0; i < COUNT; i++) free(blocks[i]);
    return value == 1;
}
