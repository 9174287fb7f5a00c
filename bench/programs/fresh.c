// Work that is mostly first writes to fresh blocks. With CLEARED they come from calloc, so that none is watched.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int cleared;

static void *obtain(size_t size) {
    void *memory = cleared ? calloc(1, size) : malloc(size);
    if (!memory) exit(1);
    return memory;
}

struct node {
    char mark;
    int key;
    struct node *left, *right;
};

static struct node *insert(struct node *tree, int key) {
    if (!tree) {
        tree = obtain(sizeof *tree);
        tree->left = tree->right = NULL;
        tree->key = key;
        tree->mark = 0;
    } else if (key < tree->key)
        tree->left = insert(tree->left, key);
    else
        tree->right = insert(tree->right, key);
    return tree;
}

static long sum_and_free(struct node *tree) {
    long sum = tree ? tree->key + tree->mark + sum_and_free(tree->left) + sum_and_free(tree->right) : 0;
    free(tree);
    return sum;
}

static long tree(void) {
    struct node *root = NULL;
    for (int i = 0; i < 2000; i++) root = insert(root, rand());
    return sum_and_free(root);
}

#define FILL_AND_SUM(name, type)                                                                                       \
    static long name(void) {                                                                                           \
        enum { COUNT = 60000 };                                                                                        \
        type *items = obtain(COUNT * sizeof *items);                                                                   \
        long sum = 0;                                                                                                  \
        for (int i = 0; i < COUNT; i++) items[i] = (type)i;                                                            \
        for (int i = 0; i < COUNT; i++) sum += items[i];                                                               \
        free(items);                                                                                                   \
        return sum;                                                                                                    \
    }
FILL_AND_SUM(bytes, char)
FILL_AND_SUM(numbers, int)

static long copies(void) {
    static char page[1 << 16];
    long sum = 0;
    for (int i = 0; i < 40; i++) {
        char *copy = memcpy(obtain(sizeof page), page, sizeof page);
        sum += copy[i];
        free(copy);
    }
    return sum;
}

int main(int count, char **words) {
    long (*const works[])(void) = {tree, numbers, bytes, copies};
    long sum = 0, (*work)(void) = works[count > 1 ? atoi(words[1]) % 4 : 0];
    cleared = getenv("CLEARED") != NULL;
    for (int round = 0; round < 400; round++) sum += work();
    return printf("%ld\n", sum) < 0;
}
