// The pointer is cleared again, except when the allocation fails.
#include <stdlib.h>

static const char *current;

int process(const char *buf, size_t len) {
    current = buf; // EXPECT stash
    char *work = malloc(len + 1); // TRIGGER
    if (!work) return -1;
    free(work);
    current = NULL;
    return 0;
}
