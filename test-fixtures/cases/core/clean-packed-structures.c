// Every block is reachable, but only through pointers that are not aligned.
#include <stdint.h>
#include <stdlib.h>

struct __attribute__((packed)) node {
    char tag;
    struct node *next;
};

static struct node *newest, *table;
static __thread struct node per_thread;

int main(void) {
    per_thread.next = calloc(1, sizeof *newest);
    for (int i = 0; i < 5; i++) {
        struct node *node = malloc(sizeof *node);
        if (!node) return 1;
        *node = (struct node){'a', newest};
        newest = node;
    }
    if (!(table = calloc(200000, sizeof *table))) return 1;
    for (struct node *node = table; node < table + 5000; node++)
        if (((uintptr_t)node + 1) % 4096 > 4088) node->next = calloc(1, sizeof *node);
    return 0;
}
