// The thread that libc keeps for timers blocks every signal, and must not keep leaks from being looked for.
#include <signal.h>
#include <stdlib.h>
#include <time.h>

static void tick(union sigval unused) { (void)unused; }

int main(void) {
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = tick};
    if (timer_create(CLOCK_MONOTONIC, &event, &timer)) return 1;
    return !malloc(8); // EXPECT leak
}
