// The crash on the garbage pointer is no finding of its own.
#include <stdio.h>
#include <stdlib.h>

struct node { int value; struct node *next; };

int main(void) {
    struct node *head = malloc(sizeof *head);
    if (!head) return 1;
    head->value = 1;
    for (struct node *node = head; node; node = node->next) // EXPECT uninit
        printf("%d\n", node->value);
    free(head);
    return 0;
}
