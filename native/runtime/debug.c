// Stops under a debugger in the user's own frame, whichever debugger it is. A signal that debuggers let through has its
// handler move the context to the user's code; the signal that they stop at is delivered as that handler returns.
#include "run.h"

#if defined(__x86_64__)

static struct {
    uintptr_t pc, fp, sp;
    int signal;
} target;

static void move_to_target(int number, siginfo_t *info, void *context_pointer) {
    (void)info;
    ucontext_t *context = context_pointer;
    CONTEXT_PC(context) = (greg_t)target.pc;
    context->uc_mcontext.gregs[REG_RAX] = context->uc_mcontext.gregs[REG_R8];
    if (target.sp) {
        CONTEXT_SP(context) = (greg_t)target.sp;
        CONTEXT_FP(context) = (greg_t)target.fp;
    }
    signal_set_handler(number, NULL, 0);
    signal_self(target.signal);
}

// Keeps the call's result in r8, and sends this thread SIGURG.
_Noreturn HIDDEN void debug_stub(void);
__asm__(".text\n.globl debug_stub\n.hidden debug_stub\ndebug_stub:\n"
        "  mov %rax, %r8\n  mov $186, %eax\n  syscall\n  mov %eax, %edi\n  mov $23, %esi\n  mov $200, %eax\n  syscall\n"
        "  ud2");

static void aim(uintptr_t pc, int signal) {
    target.pc = pc;
    target.signal = signal;
    signal_set_handler(SIGURG, move_to_target, (uint64_t)1 << (signal - 1));
}

void debug_stop_on_return(struct frame *caller) {
    aim(caller->return_address, SIGTRAP);
    caller->return_address = (uintptr_t)debug_stub;
}

void debug_stop_at_fault(const struct frame *caller) {
    signal_set_handler(SIGABRT, NULL, 0);
    // Within the call instruction, so on its line. Nothing runs from there.
    aim(caller->return_address - 1, SIGABRT);
    target.fp = (uintptr_t)caller->parent;
    target.sp = (uintptr_t)(caller + 1);
    debug_stub();
}

#else

void debug_stop_on_return(struct frame *caller) {
    (void)caller;
    signal_self(SIGTRAP);
}

void debug_stop_at_fault(const struct frame *caller) {
    (void)caller;
    run_die(SIGABRT);
}

#endif
