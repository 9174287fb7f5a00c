#include <stdlib.h>

int main(void) {
    char *first = calloc(1, 1024), *second = calloc(1, 1024);
    if (first && second) first[1024 + 60] = 1;
    free(first);
    free(second);
    return 0;
}
