// The ways in which a program ends, and the checks that run then.
#include "access.h"
#include "driver.h"
#include "wrap.h"
#include <stdlib.h>

typedef int main_function(int, char **, char **);

static main_function *program_main;
static PER_THREAD uintptr_t live_stack_start;
static bool main_has_returned;

static void check_at_exit(uintptr_t live_stack) {
    static _Atomic bool checked;
    if (atomic_exchange(&checked, true)) return;
    // A function that exits has handed nothing over, so what is its caller's cannot be told from what is lost.
    if (driving) return driver_tell_sites();
    if (main_has_returned || job.mode == MODE_PLAIN) descriptors_check();
    leaks_check(live_stack);
    if (!running_in_place) run_add_totals();
}

// Registered before anything of the program's, so it runs after all its exit handlers and destructors.
static void after_exit_handlers(int status, void *unused) {
    (void)status, (void)unused;
    // libc may have called exit itself, as err does; the whole stack and the registers then count.
    __builtin_unwind_init();
    volatile char lowest = 0;
    check_at_exit(live_stack_start ? live_stack_start : (uintptr_t)&lowest);
}

void exit_start(void) { on_exit(after_exit_handlers, NULL); }

static int call_main(int count, char **arguments, char **environment) {
    int status = program_main(count, arguments, environment);
    main_has_returned = true;
    live_stack_start = main_arguments;
    return status;
}

WRAP(int, __libc_start_main, (main_function * main, int count, char **arguments, void *a, void *b, void *c, void *d)) {
    program_main = main;
    return REAL(__libc_start_main)(call_main, count, arguments, a, b, c, d);
}

// The registers that the caller may still need are pushed just below the frame's record.
#if defined(__x86_64__)
#define SAVED_REGISTERS() (__builtin_unwind_init(), (uintptr_t)CALLER - 5 * sizeof(void *))
#else
#define SAVED_REGISTERS() (__builtin_unwind_init(), (uintptr_t)CALLER)
#endif

WRAP(void, exit, (int status)) {
    if (!live_stack_start) live_stack_start = SAVED_REGISTERS();
    REAL(exit)(status);
}

WRAP(void, _exit, (int status)) {
    if (!engaged) exit_now(status);
    main_has_returned = false;
    check_at_exit(SAVED_REGISTERS());
    run_exit(status);
}
ALIAS(_Exit, _exit);

static _Noreturn void give_up(enum fault_kind kind, const char *expression, struct frame *caller) {
    struct fault_event fault = {.kind = is_user_call(caller) ? kind : FAULT_SIGNAL, .count = SIGABRT};
    fault.stack = stack_of(caller);
    channel->run.last_failed_stack = failed_call_beside(fault.stack);
    text_append(fault.name, sizeof fault.name, expression);
    report_fatal(&fault, caller, SIGABRT);
}

WRAP(void, abort, (void)) {
    if (engaged) give_up(FAULT_ABORT_CALL, "", CALLER);
    REAL(abort)();
}

WRAP(void, __assert_fail, (const char *expression, const char *file, unsigned line, const char *function)) {
    if (engaged && !standalone) give_up(FAULT_ASSERTION, expression, CALLER);
    REAL(__assert_fail)(expression, file, line, function);
}
