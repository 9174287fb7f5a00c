// The run against guard pages faults at the same read, and that is no second finding either.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(void) {
    char *text = malloc(64);
    if (!text) return 1;
    if (read(STDIN_FILENO, text, 63) >= 0) printf("%zu\n", strlen(text)); // EXPECT uninit
    free(text);
    return 0;
}
