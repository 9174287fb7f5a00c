// Compilers do not check a store to a variable that they can see, so the word's page is made read-only instead. Each
// write to that page faults, is let through for one instruction, and is noted if it pointed the word at another object.
#include "access.h"
#include "driver.h"
#include "holders.h"
#include <sys/mman.h>

#if defined(__x86_64__)

enum { TRAP_FLAG = 0x100, WIDEST_STORE = 64 };

static struct {
    uintptr_t word, object;
    uint32_t writer, keeper; // stacks
} watch;

static void protect(int protection) { SYS(mprotect, round_down(watch.word, page_size), page_size, protection); }

void watch_start(void) {
    watch.word = holder_address(job.watch);
    protect(PROT_READ);
}

// Moving a pointer along within one buffer or block is not keeping it.
static uintptr_t object_at(uintptr_t address) {
    return in_heap(address) ? heap_find(address)->serial : ~(uintptr_t)(borrowed_position(address) + 1);
}

bool watch_handles(int number, const siginfo_t *info, ucontext_t *context) {
    if (LIKELY(!watch.word)) return false;
    uintptr_t address = (uintptr_t)info->si_addr;
    if (number == SIGSEGV && info->si_code == SEGV_ACCERR && address / page_size == watch.word / page_size) {
        protect(PROT_READ | PROT_WRITE);
        if (watch.word + sizeof(void *) - 1 - address < WIDEST_STORE) watch.writer = stack_of_signal(context);
        context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
        return true;
    }
    if (number != SIGTRAP || info->si_code != TRAP_TRACE) return false;
    uintptr_t object = object_at(*(uintptr_t *)watch.word);
    if (object != watch.object) watch.keeper = watch.writer;
    watch.object = object;
    context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    protect(PROT_READ);
    return true;
}

void watch_tell(const struct fault_event *fault) {
    if (fault->holder != job.watch || !watch.keeper) return;
    struct fault_event kept = {.kind = FAULT_KEPT, .signature = fault->signature, .stack = watch.keeper};
    report_regardless(&kept, NEWS_OF_A_FAULT);
}

#else

// A program cannot step itself on arm64.
void watch_start(void) {}
void watch_tell(const struct fault_event *fault) { (void)fault; }
bool watch_handles(int number, const siginfo_t *info, ucontext_t *context) {
    (void)number, (void)info, (void)context;
    return false;
}

#endif
