// Three threads that each build a list. Only a replay is true to it.
#include <pthread.h>
#include <stdlib.h>

static void *work(void *unused) {
    void **head = NULL;
    for (int i = 0; i < 400; i++) {
        void **node = malloc(24);
        if (!node) break;
        *node = head;
        head = node;
    }
    for (void **next; head; head = next) {
        next = *head;
        free(head);
    }
    return unused;
}

int main(void) {
    pthread_t threads[3];
    int made = 0;
    while (made < 3 && !pthread_create(&threads[made], NULL, work, NULL)) made++;
    while (made > 0) pthread_join(threads[--made], NULL);
    return 0;
}
