// Timed waits, timers and a thread that is still busy at exit are no hangs.
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static void wake(int number) { (void)number; }

static void *idle(void *block) {
    for (;;) pause();
    return block;
}

int main(void) {
    pthread_t thread;
    char *block = malloc(8);
    sigset_t alarms, none;
    sigemptyset(&none);
    sigemptyset(&alarms);
    sigaddset(&alarms, SIGALRM);
    sigprocmask(SIG_BLOCK, &alarms, NULL);
    if (pthread_create(&thread, NULL, idle, block)) free(block);
    if (block) return 0;
    poll(NULL, 0, 120);
    signal(SIGALRM, wake);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 150000}, NULL);
    sigsuspend(&none);
    return 1;
}
