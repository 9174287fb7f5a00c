// A slot that one thread releases is another's at once. Only the use that really comes late is a finding.
#include <pthread.h>
#include <stddef.h>

static struct job { struct job *next; long value; } jobs[8], *spare;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// ordeal: allocates sizeof(struct job)
static struct job *job_get(void) {
    pthread_mutex_lock(&lock);
    struct job *job = spare;
    if (job) spare = job->next;
    pthread_mutex_unlock(&lock);
    return job;
}

// ordeal: releases job
static void job_put(struct job *job) {
    pthread_mutex_lock(&lock);
    job->next = spare;
    spare = job;
    pthread_mutex_unlock(&lock);
}

static void *work(void *unused) {
    for (long i = 0; i < 300; i++) {
        struct job *job = job_get();
        if (!job) continue;
        job->value = i;
        if (job->value != i) __builtin_trap();
        job_put(job);
    }
    return unused;
}

int main(void) {
    for (int i = 0; i < 8; i++) job_put(&jobs[i]);
    pthread_t threads[3];
    int started = 0;
    while (started < 3 && !pthread_create(&threads[started], NULL, work, NULL)) started++;
    while (started > 0) pthread_join(threads[--started], NULL);
    struct job *job = job_get();
    if (!job) return 1;
    job_put(job);
    job->value = 0; // EXPECT use-after-free
    return 0;
}
