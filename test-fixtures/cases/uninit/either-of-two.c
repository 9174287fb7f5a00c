// Under the usual fill neither read matters by itself.
#include <stdio.h>
#include <stdlib.h>

struct node { struct node *left, *right; };

int main(void) {
    struct node *node = malloc(sizeof *node);
    if (!node) return 1;
    puts(node->left || node->right ? "branch" : "leaf"); // EXPECT uninit
    free(node);
    return 0;
}
