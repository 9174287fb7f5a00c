#include <stdlib.h>
#include <string.h>

struct ring { struct ring *next; };
struct pair { char *text; int length; };

static void *inner(size_t size) { return malloc(size); }
static void *outer(size_t size) {
    void *block = inner(size);
    if (!block) exit(1);
    return block;
}

static void cycle(void) {
    struct ring *a = outer(sizeof *a); // EXPECT leak
    struct ring *b = outer(sizeof *b);
    a->next = b;
    b->next = a;
}

// It leaves the block in the return register, but returns nothing.
static void by_chance(void) {
    char *block = malloc(5); // EXPECT leak
    if (block) memset(block, 0, 5);
}

static int compare(const void *a, const void *b) {
    char *scratch = strdup("in a callback"); // EXPECT leak
    return scratch ? *(const int *)a - *(const int *)b : 0;
}

int main(void) {
    int numbers[] = {2, 1};
    cycle();
    by_chance();
    qsort(numbers, 2, sizeof *numbers, compare);
    char *text = strdup("a b"); // EXPECT leak
    if (text) strtok(text, " ");
    return 0;
}
