// A one-line function keeps its columns, and the second release is caught before it makes a cycle of the free list.
#include <stddef.h>

struct node { struct node *next; int value; };
static struct node nodes[8], *spare;
static size_t used;

// ordeal: allocates sizeof(struct node)
static struct node *node_get(void) {
    struct node *node = spare;
    if (node) spare = node->next;
    return node ? node : used < 8 ? &nodes[used++] : NULL;
}

// ordeal: releases node
static void node_put(struct node *const node) { node->next = spare; spare = node; }

// Its parameter only shares a name with the pool's state.
static int value_of(const struct node *spare) { return spare->value; } // EXPECT use-after-free

int main(void) {
    struct node *first = node_get();
    if (!first) return 1;
    struct node *second = node_get(); // TRIGGER
    if (!second) node_put(first);
    node_put(first); // EXPECT double-free
    return value_of(first);
}
