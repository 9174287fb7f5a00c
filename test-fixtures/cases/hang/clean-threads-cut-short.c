// Threads that are still at work when main returns have lost neither their blocks nor their files.
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static sem_t opened, may_close;

static void *hold_file(void *unused) {
    FILE *file = fopen("/dev/null", "r");
    sem_post(&opened);
    sem_wait(&may_close);
    if (file) fclose(file);
    return unused;
}

// Only in a failure run, so that the plain run's points are always the same.
static void *churn(void *unused) {
    for (;;) {
        char *small = malloc(32), *large = realloc(small, 64);
        free(large ? large : small);
    }
    return unused;
}

int main(void) {
    pthread_t holder, churner;
    if (sem_init(&opened, 0, 0) || sem_init(&may_close, 0, 0) || pthread_create(&holder, NULL, hold_file, NULL)) return 1;
    sem_wait(&opened);
    for (int i = 0; i < 8; i++) {
        void *block = malloc(1);
        free(block);
        if (block) continue;
        for (int j = 0; j < 3; j++) pthread_create(&churner, NULL, churn, NULL);
        usleep(2000);
        return 1;
    }
    sem_post(&may_close);
    return pthread_join(holder, NULL);
}
