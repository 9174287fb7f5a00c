#include <stdlib.h>

static int *numbers(size_t count) {
    return calloc(count, sizeof(int));
}

int main(void) {
    int *all = numbers(3);
    all[2] = 1;
    free(all);
    return 0;
}
