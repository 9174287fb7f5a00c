#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static sem_t done;
static int ready, ends[2];

static void *work(void *unused) {
    void *a = malloc(1);
    if (!a) return unused;
    free(a);
    pthread_mutex_lock(&lock);
    ready = 1;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    void *b = malloc(1);
    if (!b) return unused;
    free(b);
    sem_post(&done);
    void *c = malloc(1);
    if (!c) return unused;
    free(c);
    close(ends[1]);
    return unused;
}

int main(void) {
    pthread_t thread;
    char byte;
    if (sem_init(&done, 0, 0) || pipe(ends)) exit(1);
    if (pthread_create(&thread, NULL, work, NULL)) exit(1);
    pthread_mutex_lock(&lock);
    while (!ready) pthread_cond_wait(&changed, &lock); // EXPECT hang
    pthread_mutex_unlock(&lock);
    sem_wait(&done); // EXPECT hang
    if (read(ends[0], &byte, 1) < 0) exit(1); // EXPECT hang
    pthread_join(thread, NULL);
    close(ends[0]);
    return 0;
}
