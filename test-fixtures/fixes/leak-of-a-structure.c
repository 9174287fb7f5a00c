#include <stdlib.h>

int main(void) {
    char **pair = calloc(2, sizeof *pair);
    if (!pair) return 1;
    pair[0] = malloc(1);
    char *other = malloc(1);
    if (!other) return 1;
    free(other);
    free(pair[0]);
    free(pair);
    return 0;
}
