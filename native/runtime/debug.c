// Stops under a debugger in the user's own frame, whichever debugger it is. A signal that debuggers let through has its
// handler move the context to the user's code; the signal that they stop at is delivered as that handler returns.
// In a lane the run is a rehearsal, which only tells which process would have stopped.
#include "access.h"
#include "run.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <unwind.h>

enum { BITS_PER_FORK = 13, MAX_FORK_DEPTH = 4 };

// The number of each fork that leads from the first process to this one.
static uint64_t fork_path;
static unsigned forks_made, fork_depth;

void debug_count_fork(void) { forks_made += job.flags & JOB_STOP_AT_FAILURE ? 1 : 0; }

void debug_enter_child(void) {
    if (forks_made && fork_depth < MAX_FORK_DEPTH) fork_path |= (uint64_t)forks_made << BITS_PER_FORK * fork_depth++;
    forks_made = 0;
}

static bool is_rehearsal(void) {
    if (!standalone)
        report_regardless(&(struct fault_event){.kind = FAULT_DEBUG_STOP, .count = fork_path}, NEWS_OF_A_FAULT);
    return !standalone;
}

// A debugger sees even an ignored signal, and a process that it does not follow goes on.
static void prepare_signal(int signal) {
    signal_set_handler(signal, signal == SIGTRAP ? (void *)SIG_IGN : NULL, 0);
    uint64_t unblocked = (uint64_t)1 << (signal - 1) | (uint64_t)1 << (SIGPROF - 1);
    SYS(rt_sigprocmask, SIG_UNBLOCK, &unblocked, NULL, sizeof unblocked);
}

#if defined(__x86_64__)

// The registers that a call preserves: their numbers in DWARF, and their places in a context.
static const int preserved[][2] = {{3, REG_RBX},  {6, REG_RBP},  {12, REG_R12},
                                   {13, REG_R13}, {14, REG_R14}, {15, REG_R15}};

static struct {
    uintptr_t return_address, stack, registers[COUNT_OF(preserved)];
    int signal;
    uint64_t programs_action[4];
} target;

// The first keeps the call's result in r8, and sends this thread SIGPROF. The second undoes `rewind_into_call`.
_Noreturn HIDDEN void debug_stub(void);
HIDDEN void debug_mend_call(void);
__asm__(".text\n.globl debug_stub, debug_mend_call\n.hidden debug_stub, debug_mend_call\ndebug_stub:\n"
        "  mov %rax, %r8\n  mov $186, %eax\n  syscall\n  mov %eax, %edi\n  mov $27, %esi\n  mov $200, %eax\n  syscall\n"
        "  ud2\n"
        "debug_mend_call:\n  .cfi_startproc\n  mov %si, (%rdi)\n  ret\n  .cfi_endproc");

// Where a call's result is not used, its return address is on the next line. So the call's last two bytes become
// `call *%rcx`, the program stops there, and going on puts them back. Another thread could run into them meanwhile.
static void rewind_into_call(greg_t *registers) {
    static const uint8_t call_rcx[] = {0xff, 0xd1};
    uintptr_t at = target.return_address - sizeof call_rcx, page = round_down(at, page_size);
    if (has_had_threads || SYS(mprotect, page, target.return_address - page, PROT_READ | PROT_WRITE | PROT_EXEC))
        return;
    copy_bytes(&registers[REG_RSI], (void *)at, sizeof call_rcx);
    copy_bytes((void *)at, call_rcx, sizeof call_rcx);
    registers[REG_RIP] = registers[REG_RDI] = (greg_t)at;
    registers[REG_RCX] = (greg_t)debug_mend_call;
}

static void move_to_target(int number, siginfo_t *info, void *context) {
    (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    registers[REG_RIP] = (greg_t)target.return_address;
    if (target.signal == SIGTRAP) {
        registers[REG_RAX] = registers[REG_R8];
        rewind_into_call(registers);
    } else {
        // Within the call instruction, so on its line. Nothing runs from there.
        registers[REG_RIP]--;
        registers[REG_RSP] = (greg_t)target.stack;
        for (size_t i = 0; i < COUNT_OF(preserved); i++) registers[preserved[i][1]] = (greg_t)target.registers[i];
    }
    SYS(rt_sigaction, number, target.programs_action, NULL, sizeof(uint64_t));
    signal_self(target.signal);
}

static void aim(int signal) {
    target.signal = signal;
    prepare_signal(signal);
    SYS(rt_sigaction, SIGPROF, NULL, target.programs_action, sizeof(uint64_t));
    signal_set_handler(SIGPROF, move_to_target, (uint64_t)1 << (signal - 1));
}

static void stop_on_return(struct frame *caller) {
    target.return_address = caller->return_address;
    caller->return_address = (uintptr_t)debug_stub;
    aim(SIGTRAP);
}

static _Unwind_Reason_Code stop_if_users(struct _Unwind_Context *frame, void *unused) {
    (void)unused;
    target.return_address = _Unwind_GetIP(frame);
    if (!is_user_code(target.return_address)) return _URC_NO_REASON;
    target.stack = _Unwind_GetCFA(frame);
    for (size_t i = 0; i < COUNT_OF(preserved); i++) target.registers[i] = _Unwind_GetGR(frame, preserved[i][0]);
    aim(SIGABRT);
    debug_stub();
}

static void stop_in_user_frame(void) { _Unwind_Backtrace(stop_if_users, NULL); }

#else

static void stop_on_return(struct frame *caller) {
    (void)caller;
    prepare_signal(SIGTRAP);
    signal_self(SIGTRAP);
}

static void stop_in_user_frame(void) { prepare_signal(SIGABRT); }

#endif

void debug_stop_on_return(enum call call, struct frame *caller) {
    static _Atomic bool has_stopped;
    if (atomic_exchange(&has_stopped, true) || is_rehearsal()) return;
    // A pool's point is reached from inside its function.
    stop_on_return(call == CALL_ordeal_pool ? caller->parent : caller);
}

void debug_stop_at_fault(const struct fault_event *fault, bool is_signal) {
    if (LIKELY(!(job.flags & JOB_STOP_AT_FAILURE))) return;
    bool is_target =
        (fault->stack && fault->signature == job.trap_signature) || (standalone && fault->flags & FAULT_FATAL);
    if (!is_target || is_rehearsal()) return;
    // The debugger has stopped at a signal before the runtime got it, and would stop at it again.
    if (is_signal && (is_main_process() || fault->signature == job.trap_signature)) exit_now(EXIT_FAILURE);
    if (is_signal) return;
    stop_in_user_frame();
    run_die(SIGABRT);
}
