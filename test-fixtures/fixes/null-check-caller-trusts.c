#include <stdlib.h>

static int *one(void) {
    int *number = malloc(sizeof *number);
    *number = 1;
    return number;
}

int main(void) {
    int *number = one();
    int status = *number - 1;
    free(number);
    return status;
}
