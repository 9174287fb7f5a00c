// Reads whose values cannot matter, and bytes that hold the fill's very value because something wrote it.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct padded { char tag; long value; short more; };

static int by_value(const void *a, const void *b) { return (int)(((struct padded *)a)->value - ((struct padded *)b)->value); }
static long value_of(struct padded copy) { return copy.value; }

int main(void) {
    struct padded *items = malloc(3 * sizeof *items);
    unsigned char *bytes = malloc(64);
    unsigned *masked = malloc(sizeof *masked), *sparse = malloc(8 * sizeof *sparse);
    struct stat *status = malloc(sizeof *status);
    if (items && bytes && masked && sparse && status) {
        for (int i = 0; i < 3; i++) items[i].value = 3 - i, items[i].tag = 'a';
        qsort(items, 3, sizeof *items, by_value);
        struct padded first = items[0];
        items[0] = items[2];
        items[2] = first;
        printf("%ld %c\n", value_of(items[0]), items[2].tag);
        *masked = (*masked & ~0xfu) | 5;
        printf("%u\n", *masked & 0xf);
        // A sparse set reads unset indexes on purpose, and checks them.
        unsigned members[1] = { 2 };
        sparse[2] = 0;
        printf("%d\n", sparse[5] < 1 && members[sparse[5]] == 5);
        bytes[7] = 0xcd;
        bytes[3] = 0xcd;
        printf("%d %d\n", bytes[7], bytes[3]);
        if (inet_pton(AF_INET, "205.205.1.205", bytes + 8) == 1) printf("%d %d\n", bytes[8], bytes[11]);
        if (sscanf("205", "%hhu", bytes + 17) == 1) printf("%d\n", bytes[17]);
        if (stat(".", status) == 0) printf("%d\n", S_ISDIR(status->st_mode));
    }
    free(items), free(bytes), free(masked), free(sparse), free(status);
    return 0;
}
