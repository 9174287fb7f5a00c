// The probe signal. From the server it asks where a thread is; from a sibling that is exiting, it holds the thread
// still.
#include "access.h"
#include <fcntl.h>

// Long enough for the process to be gone, unless a frozen thread holds a lock that exit needs.
enum { THAW_DELAY_MS = 200, ANSWER_MS = 3000 };

static _Atomic bool freezing;
static _Atomic size_t frozen;

static void stay_frozen(const ucontext_t *context) {
    struct thread *self = thread_self();
    // The registers are in the context. It lies on the signal stack, which is no root, so they move to the real one.
    uintptr_t red_zone = (uintptr_t)CONTEXT_SP(context) - 128, saved = red_zone - sizeof context->uc_mcontext;
    bool has_room = within(thread_stack, saved) && !within(thread_stack, (uintptr_t)context);
    if (has_room) copy_bytes((void *)saved, &context->uc_mcontext, sizeof context->uc_mcontext);
    if (self) self->stopped_at = has_room ? saved : (uintptr_t)context;
    if (self && block_in_hand) self->block_in_hand = block_in_hand->start;
    if (self) frozen++;
    while (freezing) pause_ms(1);
    pause_ms(THAW_DELAY_MS);
}

void probe_received(int number, siginfo_t *info, void *context) {
    (void)number;
    if (info->si_pid == process_id()) return stay_frozen(context);
    if (running_in_place) {
        uint64_t probe = (uint64_t)1 << (PROBE_SIGNAL - 1);
        SYS(rt_sigprocmask, SIG_UNBLOCK, &probe, NULL, sizeof probe);
        rollback_abandon();
    }
    if (!channel->probe_wanted) return;
    // After a bad read, a hang is only its echo.
    struct sample_event sample = {(uint32_t)thread_id(), bad_read_seen ? 0 : stack_of_signal(context)};
    bool is_final = channel->final_probe;
    if (is_final && thread_id() == process_id()) {
        unwritten_tell_recent();
        output_show_pending();
        run_add_totals();
    }
    channel->run.news |= NEWS_OF_A_FAULT;
    log_emit(EVENT_SAMPLE, &sample, sizeof sample, NULL, 0);
    // Going on would let an interrupted wait return.
    if (is_final)
        for (;;) pause_ms(1000);
}

struct census {
    int self;
    size_t others;
    bool has_busy_stranger;
};

static bool is_enrolled(int tid) {
    size_t count;
    const struct thread *all = threads_list(&count);
    for (size_t i = 0; i < count; i++)
        if (all[i].tid == tid) return true;
    return false;
}

static bool is_running(int tid) {
    char path[64] = "/proc/self/task/", first = 0;
    text_append_number(path, sizeof path, (unsigned long)tid);
    text_append(path, sizeof path, "/syscall");
    long fd = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    SYS(read, fd, &first, 1);
    SYS(close, fd);
    return first == 'r';
}

static bool summon(int tid, void *context) {
    struct census *census = context;
    size_t count;
    const struct thread *main_thread = threads_list(&count);
    // The main thread stays listed after it has left.
    if (tid == census->self || (tid == main_thread->tid && main_thread->has_left)) return true;
    if (marked_call(SYS_tgkill, process_id(), tid, PROBE_SIGNAL)) return true;
    // libc's own threads, as for timers, block every signal. It is enough that they wait.
    if (is_enrolled(tid))
        census->others++;
    else
        census->has_busy_stranger |= is_running(tid);
    return true;
}

bool freeze_others(void) {
    if (!has_had_threads && !channel->supervision.impure) return true;
    freezing = true;
    // A frozen thread blocks the signal, so asking again is harmless; and it finds the threads that began meanwhile.
    for (int waited_ms = 0; waited_ms < ANSWER_MS; waited_ms++) {
        struct census census = {.self = thread_id()};
        size_t frozen_before = frozen;
        if (!each_numbered_entry("/proc/self/task", summon, &census)) return false;
        if (census.others <= frozen_before && !census.has_busy_stranger) return true;
        if (waited_ms < 3)
            SYS(sched_yield);
        else
            pause_ms(1);
    }
    return false;
}

void freeze_end(void) { freezing = false; }
