#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int first_global[4];

static int fails(void) {
    void *block = malloc(1);
    free(block);
    return !block;
}

int main(int argc, char **argv) {
    (void)argv;
    int size = argc + 6;
    char sized[size], *grabbed = alloca(size), local[8], *heap = calloc(100, 1);
    if (!heap) return 1;
    sized[size - 1 + fails()] = 0; // EXPECT overrun
    grabbed[0 - fails()] = 0; // EXPECT underrun
    first_global[0 - fails()] = 0; // EXPECT underrun
    sprintf(local, "%d", fails() ? 123456789 : 1); // EXPECT overrun
    sscanf(fails() ? "long-enough-word" : "word", "%s", local); // EXPECT overrun
    strcat(strcpy(local, "1234"), fails() ? "5678" : "567"); // EXPECT overrun
    heap[fails() ? 130 : 99] = 0; // EXPECT overrun
    memset(heap, 0, 1 - 2 * (size_t)fails()); // EXPECT overrun
    free(fails() ? local : NULL); // EXPECT invalid-free
    if (fails()) free(heap);
    heap = realloc(heap, 0); // EXPECT double-free
    return 0;
}
