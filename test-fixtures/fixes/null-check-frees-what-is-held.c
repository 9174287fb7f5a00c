#include <stdlib.h>

int main(void) {
    char *first = malloc(4);
    if (!first) return EXIT_FAILURE;
    char *second = malloc(4); // four is enough
    second[0] = 0;
    free(first);
    free(second);
    return 0;
}
