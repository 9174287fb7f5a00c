// Each of these sleeps and retries for as long as the failure lasts.
// TRIED: 5
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/select.h>
#include <threads.h>
#include <time.h>

static struct timespec now(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return time;
}

int main(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    struct timespec deadline;
    void *blocks[5];
    while (!(blocks[0] = malloc(8))) poll(NULL, 0, 1);
    while (!(blocks[1] = malloc(8))) select(0, NULL, NULL, NULL, &(struct timeval){0, 100});
    while (!(blocks[2] = malloc(8))) thrd_sleep(&(struct timespec){0, 1000}, NULL);
    while (!(blocks[3] = malloc(8))) deadline = now(), clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &deadline, NULL);
    pthread_mutex_lock(&lock);
    while (!(blocks[4] = malloc(8))) deadline = now(), pthread_cond_timedwait(&never, &lock, &deadline);
    pthread_mutex_unlock(&lock);
    for (int i = 0; i < 5; i++) free(blocks[i]);
    return 0;
}
