// Fatal signals become findings, whatever handlers and masks the program sets.
#include "access.h"
#include "driver.h"
#include "holders.h"
#include "wrap.h"
#include <errno.h>

enum {
    SIGNAL_COUNT = 65,
    SYS_DISPATCHED = 2,
    RESTORER_FLAG = 0x04000000,
    NULL_PAGES_END = 1 << 16,
    STACK_GAP = 1 << 20
};

#define BIT(number) ((uint64_t)1 << ((number)-1))
// The runtime keeps these, and hands on to the program's handler only those that are no fault.
static const uint64_t kept =
    BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGILL) | BIT(SIGTRAP) | BIT(SIGSYS) | BIT(PROBE_SIGNAL);
// The runtime takes these only while they would kill the program.
static const uint64_t taken_by_default = BIT(SIGABRT) | BIT(SIGPIPE) | BIT(SIGUSR1) | BIT(SIGUSR2);

static struct {
    void *handler;
    int flags;
    bool was_handled;
} programs[SIGNAL_COUNT];

#if defined(__x86_64__)
// In the runtime's own code, so that the return from a handler is not trapped. Unwinders know it by its bytes.
HIDDEN void signal_return(void);
__asm__(".text\nnop\n.p2align 4\nnop\n.globl signal_return\n.hidden signal_return\nsignal_return:\n  movq $15, %rax\n  "
        "syscall");
#define RESTORER RESTORER_FLAG, signal_return
#else
#define RESTORER 0, NULL
#endif

void signal_set_handler(int number, void (*handler)(int, siginfo_t *, void *), uint64_t blocked) {
    struct {
        void (*handler)(int, siginfo_t *, void *);
        unsigned long flags;
        void (*restorer)(void);
        uint64_t blocked;
    } action = {handler, SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER | RESTORER, blocked};
    SYS(rt_sigaction, number, &action, NULL, sizeof blocked);
}

void signal_self(int number) { marked_call(SYS_tgkill, process_id(), thread_id(), number); }

void signals_give_stack(void *memory) {
    SYS(sigaltstack, &((stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_BYTES}));
}

static bool is_stack_overflow(uintptr_t address, const ucontext_t *context) {
    uintptr_t top = (uintptr_t)CONTEXT_SP(context);
    return top < thread_stack.start + page_size && address + STACK_GAP > top && address < thread_stack.end &&
           thread_stack.start - top + page_size < (uintptr_t)1 << 40;
}

// A member of a large block that could not be had lies far from NULL.
static bool is_offset_from_null(uintptr_t address, const siginfo_t *info) {
    if (address < NULL_PAGES_END) return true;
    return channel->run.failed_allocation && info->si_code == SEGV_MAPERR && address < SHADOW_OFFSET / 2;
}

// A header before a NULL pointer. The check of that address is what faults, and the kernel then names no address.
static bool is_just_below_null(const siginfo_t *info, const ucontext_t *context) {
    if (info->si_signo != SIGSEGV || info->si_code <= 0 || !channel->run.failed_allocation) return false;
    if (info->si_code != SI_KERNEL) return -(uintptr_t)info->si_addr < NULL_PAGES_END;
#if defined(__x86_64__)
    for (int i = REG_R8; i < REG_RSP; i++) {
        uintptr_t below = UINTPTR_MAX / GRANULE - (uintptr_t)context->uc_mcontext.gregs[i];
        if (smaller(below, below + SHADOW_OFFSET) < NULL_PAGES_END / GRANULE) return true;
    }
#endif
    (void)context;
    return false;
}

static bool is_write_fault(const ucontext_t *context) {
#if defined(__x86_64__)
    return context->uc_mcontext.gregs[REG_ERR] & 2;
#else
    (void)context;
    return false;
#endif
}

static void describe(int number, const siginfo_t *info, const ucontext_t *context, struct fault_event *fault) {
    bool has_address = (number == SIGSEGV || number == SIGBUS) && info->si_code > 0 && info->si_code != SI_KERNEL;
    uintptr_t address = has_address ? (uintptr_t)info->si_addr : 0;
    *fault = (struct fault_event){.kind = FAULT_SIGNAL, .count = (uint64_t)number, .offset = (int64_t)address};
    if (has_address) {
        fault->flags = is_write_fault(context) ? FAULT_WRITE : 0;
        if (address == (uintptr_t)CONTEXT_PC(context)) fault->flags = FAULT_CALL;
        if (is_offset_from_null(address, info))
            fault->kind = FAULT_NULL_DEREF;
        else if (is_stack_overflow(address, context))
            fault->kind = FAULT_STACK_OVERFLOW;
        else if (in_heap(address) && heap_find(address)->fenced) {
            access_describe_heap(address, fault);
            fault->count = 0;
        } else if (fault->flags & FAULT_WRITE && access_describe_open_write(address, fault))
            fault->count = 0;
        else
            borrowed_describe_page_fault(address, fault);
    }
    if (is_just_below_null(info, context)) fault->kind = FAULT_NULL_DEREF;
    fault->stack = fault->kind == FAULT_STACK_OVERFLOW ? stack_of_recursion(context) : stack_of_signal(context);
}

// A program may raise a signal for its own handler, or protect memory in order to handle the fault.
static bool hand_to_program(int number, siginfo_t *info, void *context) {
    void *handler = programs[number].handler;
    bool was_sent = info->si_code <= 0;
    const struct block *block = was_sent ? NULL : heap_find((uintptr_t)info->si_addr);
    bool is_own_protection = number == SIGSEGV && info->si_code == SEGV_ACCERR && !(block && block->fenced) &&
                             !within(SHADOW_RANGE, (uintptr_t)info->si_addr) &&
                             !within(program_image, (uintptr_t)info->si_addr) &&
                             !is_stack_overflow((uintptr_t)info->si_addr, context);
    if (handler == (void *)SIG_IGN) return was_sent;
    if (handler == (void *)SIG_DFL || !(was_sent || is_own_protection)) return false;
    if (programs[number].flags & SA_RESETHAND) programs[number].handler = (void *)SIG_DFL;
    ((void (*)(int, siginfo_t *, void *))handler)(number, info, context);
    return true;
}

// Being killed by another process, or dying of a signal after handling it, is how programs are meant to end.
static bool is_deliberate(int number, const siginfo_t *info) {
    if (info->si_code > 0) return false;
    // So is losing a reader that has given up after a failed call of its own.
    if (number == SIGPIPE) return !is_main_process() || (failure_injected() && !failed_in_this_process);
    return info->si_pid != process_id() || (programs[number].was_handled && !(kept & BIT(number)) && number != SIGABRT);
}

static void on_signal(int number, siginfo_t *info, void *context) {
    if (number == SIGSYS && info->si_code == SYS_DISPATCHED) return dispatch_trapped(info, context);
    if (watch_handles(number, info, context)) return;
    if (number == SIGSEGV || number == SIGBUS) stack_abandon_unwinding();
    if (hand_to_program(number, info, context)) return;
    if (is_deliberate(number, info)) {
        signal_set_handler(number, NULL, 0);
        return signal_self(number);
    }
    struct fault_event fault;
    describe(number, info, context, &fault);
    report_fatal(&fault, NULL, number);
}

void signals_start(void) {
    for (int number = 1; number < SIGNAL_COUNT; number++)
        if ((kept | taken_by_default) & BIT(number)) signal_set_handler(number, on_signal, 0);
    signal_set_handler(PROBE_SIGNAL, probe_received, BIT(PROBE_SIGNAL));
}

static const sigset_t *without_kept(const sigset_t *set, sigset_t *copy) {
    if (!set || !engaged) return set;
    *copy = *set;
    *(uint64_t *)copy &= ~kept;
    return copy;
}

WRAP(int, sigaction, (int number, const struct sigaction *action, struct sigaction *previous)) {
    struct sigaction wanted = action ? *action : (struct sigaction){0};
    without_kept(&wanted.sa_mask, &wanted.sa_mask);
    if (!engaged || number < 1 || number >= SIGNAL_COUNT || !((kept | taken_by_default) & BIT(number)))
        return REAL(sigaction)(number, action ? &wanted : NULL, previous);
    if (previous)
        *previous = (struct sigaction){.sa_handler = programs[number].handler, .sa_flags = programs[number].flags};
    if (!action) return 0;
    programs[number].handler = (void *)wanted.sa_handler;
    programs[number].flags = wanted.sa_flags;
    programs[number].was_handled |= wanted.sa_handler != SIG_DFL;
    if (kept & BIT(number)) return 0;
    if (wanted.sa_handler != SIG_DFL) return REAL(sigaction)(number, &wanted, NULL);
    rollback_give_up();
    signal_set_handler(number, on_signal, 0);
    return 0;
}

static sighandler_t set_simple_handler(int number, sighandler_t handler, int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, previous;
    return wrap_sigaction(number, &action, &previous) ? SIG_ERR : previous.sa_handler;
}

WRAP(sighandler_t, signal, (int number, sighandler_t handler)) {
    return set_simple_handler(number, handler, SA_RESTART);
}

// What `signal` means under -std=c99 and the like.
WRAP(sighandler_t, __sysv_signal, (int number, sighandler_t handler)) {
    return set_simple_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}

WRAP(int, sigprocmask, (int how, const sigset_t *set, sigset_t *previous)) {
    return REAL(sigprocmask)(how, without_kept(set, &(sigset_t){0}), previous);
}

WRAP(int, pthread_sigmask, (int how, const sigset_t *set, sigset_t *previous)) {
    return REAL(pthread_sigmask)(how, without_kept(set, &(sigset_t){0}), previous);
}

// So that no sigwait takes the probe, and no sigsuspend blocks it.
WRAP(int, sigfillset, (sigset_t * set)) {
    int result = REAL(sigfillset)(set);
    if (!result && engaged) *(uint64_t *)set &= ~BIT(PROBE_SIGNAL);
    return result;
}

// After an unchecked failure of fork, this would signal every process that the user owns.
WRAP(int, kill, (int pid, int number)) {
    if (pid != -1 || !engaged) return RESTARTED(REAL(kill)(pid, number));
    report(&(struct fault_event){.kind = FAULT_STRAY_SIGNAL, .count = (uint64_t)number, .stack = stack_of(CALLER)});
    errno = EPERM;
    return -1;
}

WRAP(int, raise, (int number)) { return RESTARTED(REAL(raise)(number)); }
WRAP(int, sigqueue, (int pid, int number, union sigval value)) { return RESTARTED(REAL(sigqueue)(pid, number, value)); }
WRAP(unsigned, alarm, (unsigned seconds)) { return RESTARTED(REAL(alarm)(seconds)); }
WRAP(int, setitimer, (int clock, const void *value, void *previous)) {
    return RESTARTED(REAL(setitimer)(clock, value, previous));
}
