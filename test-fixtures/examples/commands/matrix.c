/* A matrix that leaks, but only when a row after the first cannot be allocated. */
#include <stdio.h>
#include <stdlib.h>

#include "commands.h"

static int **matrix_new(int size) {
    int **rows = malloc(size * sizeof *rows);
    if (!rows)
        return NULL;
    for (int y = 0; y < size; y++) {
        rows[y] = calloc(size, sizeof **rows);
        if (!rows[y]) {
            free(rows);
            return NULL;
        }
    }
    return rows;
}

static void matrix_free(int **rows, int size) {
    for (int y = 0; y < size; y++)
        free(rows[y]);
    free(rows);
}

int matrix_command(int size) {
    int **rows = matrix_new(size);
    if (!rows)
        return -1;
    int trace = 0;
    for (int i = 0; i < size; i++)
        trace += rows[i][i] = i;
    printf("trace %d\n", trace);
    matrix_free(rows, size);
    return 0;
}
