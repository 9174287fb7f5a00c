/* An array that loses its old block when realloc fails. */
#include <stdio.h>
#include <stdlib.h>

#include "commands.h"

int grow_command(int count) {
    int *squares = NULL;
    int sum = 0;
    for (int i = 0; i < count; i++) {
        squares = realloc(squares, (i + 1) * sizeof *squares);
        if (!squares)
            return -1;
        squares[i] = i * i;
    }
    for (int i = 0; i < count; i++)
        sum += squares[i];
    printf("sum %d\n", sum);
    free(squares);
    return 0;
}
