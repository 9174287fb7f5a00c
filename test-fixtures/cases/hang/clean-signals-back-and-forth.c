// Handlers without SA_RESTART must not make kill fail, or a signal would be lost.
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t received;
static void note(int number) { received += number == SIGUSR1; }

int main(void) {
    struct sigaction action = {.sa_handler = note};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (int sent = 1; sent <= 500; sent++) {
        kill(getpid(), SIGUSR1);
        if (received != sent) abort();
    }
    return 0;
}
