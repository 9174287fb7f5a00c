#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

static ucontext_t home, task;

static char *make(void) {
    char local[40] = "x", *block = strdup(local);
    swapcontext(&task, &home);
    return block;
}

static void body(void) { free(make()); }

static void on_signal(int number) {
    char local[64];
    memset(local, number, sizeof local);
}

int main(void) {
    char *stack = malloc(1 << 16);
    if (!stack) return 1;
    for (int round = 0; round < 2; round++) {
        getcontext(&task);
        task.uc_stack = (stack_t){.ss_sp = stack, .ss_size = 1 << 16};
        task.uc_link = &home;
        makecontext(&task, body, 0);
        swapcontext(&home, &task);
        swapcontext(&home, &task);
    }
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = 1 << 16}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    memset(stack, 0, 1 << 16);
    free(stack);
    return 0;
}
