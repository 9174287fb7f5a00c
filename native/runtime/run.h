// Jobs, runs and failure points.
#pragma once
#include "stack.h"
#include "zone.h"
#include <signal.h>
#pragma GCC visibility push(hidden)

// start.c
struct setup {
    const char *temporary, *home, *preload, *roots, *redirections;
};
extern struct setup setup;
extern bool engaged;    // false outside Ordeal, as in a tool that the build runs
extern bool standalone; // one run, started by hand or by a debugger

// job.c
extern struct job job; // this process's copy
void job_load(void);   // the keeper: fills the per-job table
void job_adopt(void);  // each run: takes the job's settings
struct plan_entry *job_plan(void);
bool job_lists(uint64_t key);
void job_emit_sites(void);
const void *job_input(void); // for a driver

// Keeps the kinds of key in the per-job table apart from each other and from sites.
enum { KEY_LISTED = 1, KEY_LIST_HEAD, KEY_OF_FAULT };

struct site {
    uint64_t key;
    _Atomic uint32_t count, pure_count;
    uint32_t stack, call;
    uint32_t next_entry, end_entry; // its part of the plan
    uint32_t hung, next_listed;
};
struct site *job_site(uint64_t key);
void job_list_site(struct site *site);

// keeper.c
void keeper_serve(void); // returns in each run
// Before the first point a pure run becomes the keeper, so that later jobs skip a slow start.
extern bool may_become_keeper;
void keeper_take_over(void);
ALWAYS_INLINE void reach_first_point(void) {
    if (UNLIKELY(may_become_keeper)) keeper_take_over();
}

// points.c
enum call {
#define CALL(name, family, error, aliases) CALL_##name,
#include "calls.def"
#undef CALL
};
struct point {
    uint32_t stack; // 0 if a library made the call
    bool fails;     // errno is then set
};
extern PER_THREAD uint64_t lineage; // tells threads and processes apart in the same way in every run
extern PER_THREAD bool failed_since_sleep;
extern bool failed_in_this_process; // or in its parent, before the fork
extern uint64_t calls_made;
struct point point_reach(enum call call, struct frame *caller);
// For a call that cannot fail this time, but may still obtain or free a block.
ALWAYS_INLINE struct point point_pass(struct frame *caller) {
    return (struct point){is_user_call(caller) ? stack_of(caller) : 0, false};
}
// The latest failed call that was made under the same callers as `stack`, and so in its function; else the latest.
uint32_t failed_call_beside(uint32_t stack);
void lineage_begin(uint64_t own);
uint64_t lineage_of_next_child(void);
ALWAYS_INLINE bool failure_injected(void) { return channel->run.plan_index != NO_PLAN_INDEX; }

// runs.c
extern int run_pid; // what getpid says in a fork that stands for the whole run
void run_begin(void);
// Forks a pure run, and waits for it.
enum forked { FORKED_CHILD, FORKED_AND_ENDED, FORK_IMPOSSIBLE };
enum forked run_fork(void (*conclude)(int wait_status));
enum outcome run_conclude(int wait_status, bool always_tell);
void run_add_totals(void);
bool is_main_process(void);
// Ends this process, or the run that is being made in place.
_Noreturn void run_exit(int status);
_Noreturn void run_die(int signal);

// sweep.c: tries one entry of the plan. True in the run that is to fail the call.
bool sweep_try(struct site *site, struct plan_entry *entry);

// rollback.c
enum attempt { ATTEMPT_BEGUN, ATTEMPT_ENDED, ATTEMPT_GIVEN_UP };
extern bool running_in_place;
enum attempt rollback_attempt(enum outcome *outcome);
// For a signal handler that is about to end the run: without it, the marks of the whole stack have to be cleared.
void rollback_leaves_from(uintptr_t stack_pointer);
_Noreturn void rollback_end(int wait_status);
_Noreturn void rollback_abandon(void);
void rollback_disable(void);
// To be called before anything that a rollback cannot undo. The point is then tried in a fork.
ALWAYS_INLINE void rollback_give_up(void) {
    if (UNLIKELY(running_in_place)) rollback_abandon();
}

// dispatch.c: has the kernel hand over every system call that is made outside the runtime.
extern bool dispatching;
bool dispatch_start(void);
void dispatch_stop(void);
void dispatch_trapped(const siginfo_t *info, ucontext_t *context);
// For wrappers of frequent calls, which spares them the trap. Returns what the libc function would.
long dispatch_directly(long number, long a, long b, long c);
void dispatch_undo(void);

// output.c
struct output_marks {
    long out, err;
};
struct output_marks output_mark(void);
void output_rewind(struct output_marks marks);
uint64_t output_digest(int fd, long size);
size_t output_tail(int fd, long size, char *buffer, size_t capacity);
// Writes out what stdio still holds, so that the last thing printed can be shown.
void output_show_pending(void);

// report.c
enum news { NEWS_OF_A_FAULT = 1, NEWS_OF_A_LARGER_LEAK = 2 };
extern bool bad_read_seen;
void report(struct fault_event *fault);
_Noreturn void report_fatal(struct fault_event *fault, const struct frame *caller, int signal);

// debug.c
void debug_stop_on_return(enum call call, struct frame *caller);
void debug_stop_at_fault(const struct fault_event *fault, bool is_signal); // returns if this is not the one
void debug_count_fork(void);
void debug_enter_child(void);

// signals.c
void signals_start(void);
void signals_give_stack(void *memory);
void signal_set_handler(int number, void (*handler)(int, siginfo_t *, void *), uint64_t blocked);
void signal_self(int number);
enum { SIGNAL_STACK_BYTES = 64 << 10 };

// threads.c
struct thread {
    struct range stack;
    const uint64_t *cookie; // in its thread-local storage: shows that the stack is still the mapping that it was
    void *result;           // until it is joined
    uintptr_t block_in_hand;
    uintptr_t handle;
    void *signal_stack;
    _Atomic uintptr_t stopped_at;
    int tid;
    bool has_left;
};
#define THREAD_COOKIE 0x6f7264656c746872
void threads_start(char **arguments);
struct thread *threads_list(size_t *count);
struct thread *thread_self(void);
void threads_note_ended(void);
bool is_on_a_stack(uintptr_t address);
extern bool has_had_threads;
extern uintptr_t main_arguments; // where they lie on the main thread's stack

// freeze.c: holds the other threads still for the leak search.
bool freeze_others(void);
void freeze_end(void);
void probe_received(int number, siginfo_t *info, void *context);

// leaks.c
void leaks_start(void);
void leaks_check(uintptr_t live_stack_start);

// descriptors.c
int descriptor_opened(int fd, uint32_t stack); // returns `fd`
bool descriptor_is_open(int fd);
void descriptor_closed(int fd);
void descriptors_disown(int tid);
void descriptors_check(void);

// exit.c
void exit_start(void);

#pragma GCC visibility pop
