/* Commands that go wrong with no failed call, and one that only leaves early. */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"

int leak_command(int size) {
    char *forgotten = malloc(size);
    if (!forgotten)
        return -1;
    memset(forgotten, '.', size);
    return 0;
}

int double_free_command(int size) {
    char *block = malloc(size);
    if (!block)
        return -1;
    char *alias = block;
    free(block);
    free(alias);
    return 0;
}

int segfault_command(int address) {
    *(int *)(intptr_t)address = 1;
    return 0;
}

int abort_command(int limit) {
    assert(limit > 0);
    return 0;
}

/* No bug: the block is still in use when the program ends. */
int exit_command(int status) {
    int *kept = malloc(sizeof *kept);
    if (!kept)
        return -1;
    *kept = status;
    exit(*kept);
}
