// Builds and empties lists whose nodes come from a pool of slots. Usage: pool NODES ROUNDS
#include <stdlib.h>
#ifdef TELL_VALGRIND
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MALLOCLIKE_BLOCK(...)
#define VALGRIND_FREELIKE_BLOCK(...)
#define VALGRIND_MAKE_MEM_DEFINED(...)
#endif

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
    if (!slot && size > sizeof memory - used) return NULL;
    if (slot) {
        VALGRIND_MAKE_MEM_DEFINED(slot, sizeof slot);
        released = *(void **)slot;
    } else
        slot = memory + (used += size) - size;
    VALGRIND_MALLOCLIKE_BLOCK(slot, size, 0, 0);
    return slot;
}

// ordeal: releases slot
static void pool_give(void *slot) {
    *(void **)slot = released;
    released = slot;
    VALGRIND_FREELIKE_BLOCK(slot, 0);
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
