// Arithmetic on heap arrays, with few allocations: what the checks of each access cost.
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 420 };

int main(void) {
    double *a = malloc(SIDE * SIDE * sizeof *a), *b = malloc(SIDE * SIDE * sizeof *b), *c = calloc(SIDE * SIDE, sizeof *c);
    int failed = !a || !b || !c;
    for (int i = 0; !failed && i < SIDE * SIDE; i++) a[i] = b[i] = i % 7;
    for (int i = 0; !failed && i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            for (int k = 0; k < SIDE; k++) c[i * SIDE + j] += a[i * SIDE + k] * b[k * SIDE + j];
    if (!failed) printf("%g\n", c[SIDE]);
    free(a);
    free(b);
    free(c);
    return failed;
}
