// The output differs on every run anyway, and the unset number changes nothing else.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    int *counts = malloc(4 * sizeof *counts);
    struct timespec now;
    if (!counts || clock_gettime(CLOCK_MONOTONIC, &now)) return free(counts), 1;
    for (int i = 0; i < 3; i++) counts[i] = i;
    printf("at %ld\n", now.tv_nsec);
    for (int i = 0; i < 4; i++) printf("%d\n", counts[i]); // EXPECT uninit
    free(counts);
    return 0;
}
