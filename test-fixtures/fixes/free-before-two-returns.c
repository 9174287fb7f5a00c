#include <stdlib.h>

static int work(void) {
    char *scratch = malloc(8);
    if (!scratch) return -1;
    free(scratch);
    return 0;
}

int main(void) {
    char *name = malloc(8);
    if (!name) return 1;
    if (work() < 0) {
        return 2;
    }
    if (work() < 0) return 3;
    free(name);
    return 0;
}
