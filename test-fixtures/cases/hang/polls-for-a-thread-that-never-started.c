#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int done;

static void *work(void *unused) {
    done = 1;
    return unused;
}

int main(void) {
    pthread_t thread;
    if (!pthread_create(&thread, NULL, work, NULL)) pthread_detach(thread); // TRIGGER
    while (!done) usleep(1000); // EXPECT hang
    return 0;
}
