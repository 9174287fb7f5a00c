// A sum, a list's end, a float, a flag in another thread and an exit status.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct node { int value; struct node *next; };
struct state { long total; double scale; _Bool stop; int status; };

static void *work(void *state) {
    if (!((struct state *)state)->stop) puts("going"); // EXPECT uninit
    return NULL;
}

int main(void) {
    struct state *state = malloc(sizeof *state);
    pthread_t thread;
    if (!state || pthread_create(&thread, NULL, work, state)) return free(state), 1;
    pthread_join(thread, NULL);
    state->total += 5; // EXPECT uninit
    printf("%ld\n", state->total);
    if (state->scale > 0) puts("positive"); // EXPECT uninit
    int status = state->status; // EXPECT uninit
    free(state);
    return status != 0;
}
