// The beginning and the end of a run, however it was started.
#include "heap.h"
#include "run.h"
#include "wrap.h"
#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OPEN_FILES = 256, TAIL_BYTES = 1024 };

int run_pid;

void run_begin(void) {
    struct run *run = &channel->run;
    uint32_t serial = run->serial + 1;
    fill_bytes((char *)run + offsetof(struct run, in_place), 0, sizeof *run - offsetof(struct run, in_place));
    run->plan_index = NO_PLAN_INDEX;
    run->serial = serial;
    channel->probe_wanted = channel->final_probe = false;
}

bool is_main_process(void) { return process_id() == channel->run.pid; }

WRAP(int, getpid, (void)) { return job.flags & JOB_PURE ? run_pid : process_id(); }

struct offsets {
    size_t count;
    struct {
        int fd;
        long offset;
    } files[MAX_OPEN_FILES];
};

static bool note_offset(int fd, void *context) {
    struct offsets *offsets = context;
    if (fd >= FD_CHANNEL && fd <= FD_PRELOAD) return true;
    long offset = SYS(lseek, fd, 0, SEEK_CUR);
    if (offset == -EBADF) return true;
    if (offset < 0 || offsets->count == MAX_OPEN_FILES) return false;
    offsets->files[offsets->count].fd = fd;
    offsets->files[offsets->count++].offset = offset;
    return true;
}

// The parent waits, so the two may share their open files as long as the offsets are put back. A raw fork keeps
// libc's idea of the thread's id, and with it the ownership of any lock that is held.
enum forked run_fork(void (*conclude)(int wait_status)) {
    struct offsets offsets;
    offsets.count = 0;
    if (!each_numbered_entry("/proc/self/fd", note_offset, &offsets)) return FORK_IMPOSSIBLE;
    struct output_marks marks = output_mark();
    int parent = channel->run.pid;
    channel->supervision.impure = false;
    long pid = marked_call(SYS_clone, SIGCHLD, 0, 0);
    if (pid < 0) return FORK_IMPOSSIBLE;
    if (!pid) {
        channel->run.pid = process_id();
        dispatching = false;
        return FORKED_CHILD;
    }
    int wait_status = 0;
    while (SYS(wait4, pid, &wait_status, __WALL) == -EINTR) {
    }
    channel->run.pid = parent;
    conclude(wait_status);
    output_rewind(marks);
    // The listing's own descriptor is among them, and is closed by now.
    for (size_t i = 0; i < offsets.count; i++) SYS(lseek, offsets.files[i].fd, offsets.files[i].offset, SEEK_SET);
    return FORKED_AND_ENDED;
}

void run_add_totals(void) {
    struct run *run = &channel->run;
    run->allocations += heap.allocations;
    run->frees += heap.frees;
    run->bytes += heap.bytes;
    run->calls += calls_made;
    heap.allocations = heap.frees = heap.bytes = calls_made = 0;
}

static void look_for_silent_failure(void) {
    struct output_marks size = output_mark();
    if ((uint64_t)size.err > job.plain_stderr_size || output_digest(FD_STDOUT, size.out) == job.plain_digest) return;
    report(&(struct fault_event){.kind = FAULT_OUTPUT_DIFFERS, .stack = channel->run.last_failed_stack});
}

static void tell_end(int wait_status, uint32_t flags, bool with_output) {
    const struct run *run = &channel->run;
    struct run_end_event event = {.allocations = run->allocations,
                                  .frees = run->frees,
                                  .bytes = run->bytes,
                                  .calls = run->calls,
                                  .plan_index = run->plan_index,
                                  .wait_status = (uint32_t)wait_status,
                                  .flags = flags,
                                  .job_us = (uint32_t)smaller(clock_us() - channel->job_began_us, UINT32_MAX)};
    copy_bytes(event.format_sums, (const void *)run->format_sums, FORMAT_SUMS);
    char tails[2 * TAIL_BYTES];
    if (with_output) {
        struct output_marks size = output_mark();
        event.stdout_digest = output_digest(FD_STDOUT, size.out);
        event.stderr_digest = output_digest(FD_STDERR, size.err);
        event.stderr_size = (uint64_t)size.err;
        event.stdout_tail = (uint32_t)output_tail(FD_STDOUT, size.out, tails, TAIL_BYTES);
        event.stderr_tail = (uint32_t)output_tail(FD_STDERR, size.err, tails + event.stdout_tail, TAIL_BYTES);
    }
    log_emit(EVENT_RUN_END, &event, sizeof event, tails, event.stdout_tail + event.stderr_tail);
}

// A failure run that had nothing to say is not mentioned: its outcome in the plan is enough.
enum outcome run_conclude(int wait_status, bool always_tell) {
    const struct run *run = &channel->run;
    bool impure = channel->supervision.impure, stopped = channel->stopped_serial == run->serial;
    bool handed_over = impure && job.flags & JOB_PURE;
    bool is_quiet_success = !wait_status && !handed_over && !run->faulted && failure_injected();
    if (is_quiet_success && job.flags & JOB_COMPARE_OUTPUT && !job_plan()[run->plan_index].persistent &&
        run->failed_allocation)
        look_for_silent_failure();
    bool is_unexplained = WIFSIGNALED(wait_status) && !run->faulted && !handed_over;
    uint32_t flags = (run->faulted ? RUN_FAULTED : 0) | (stopped ? RUN_STOPPED : 0) |
                     (handed_over ? RUN_HANDED_OVER : 0) | (impure ? RUN_IMPURE : 0);
    if (always_tell || run->news || stopped || is_unexplained)
        tell_end(wait_status, flags, always_tell || stopped || run->news & NEWS_OF_A_FAULT);
    return handed_over ? OUTCOME_NEEDS_REPLAY : OUTCOME_TRIED;
}

void run_exit(int status) {
    if (running_in_place) rollback_end(W_EXITCODE(status & 0xff, 0));
    run_add_totals();
    exit_now(status);
}

void run_die(int signal) {
    if (running_in_place) rollback_end(signal);
    run_add_totals();
    if (!standalone && is_main_process()) exit_now(128 + signal);
    // Its parent, or the shell, should see what it would have seen.
    signal_set_handler(signal, NULL, 0);
    uint64_t unblocked = (uint64_t)1 << (signal - 1);
    SYS(rt_sigprocmask, SIG_UNBLOCK, &unblocked, NULL, sizeof unblocked);
    signal_self(signal);
    exit_now(128 + signal);
}
