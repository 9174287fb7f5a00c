#include <stdlib.h>

int main(void) {
    char *cursor = malloc(8);
    if (!cursor) return 1;
    cursor += 4;
    char *other = malloc(1);
    if (!other) return 1;
    free(other);
    free(cursor - 4);
    return 0;
}
