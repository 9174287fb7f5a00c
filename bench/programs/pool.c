// Builds and empties lists whose nodes come from a pool of slots. Usage: pool NODES ROUNDS
#include <stdlib.h>

struct node {
    struct node *next;
    long value;
};

static _Alignas(16) char memory[1 << 24];
static size_t used;
static void *released;

// ordeal: allocates size
static void *pool_take(size_t size) {
    void *slot = released;
    if (slot) released = *(void **)slot;
    if (slot || size > sizeof memory - used) return slot;
    used += size;
    return memory + used - size;
}

// ordeal: releases slot
static void pool_give(void *slot) {
    *(void **)slot = released;
    released = slot;
}

int main(int count, char **words) {
    long nodes = count > 2 ? atol(words[1]) : 0, rounds = count > 2 ? atol(words[2]) : 0, sum = 0;
    for (long round = 0; round < rounds; round++) {
        struct node *list = NULL;
        for (struct node *node; sum < nodes && (node = pool_take(sizeof *node)); sum++, list = node)
            *node = (struct node){list, 1};
        for (struct node *next; list; list = next) {
            next = list->next;
            sum -= list->value;
            pool_give(list);
        }
    }
    return sum != 0;
}
