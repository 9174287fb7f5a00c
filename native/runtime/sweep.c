// A sweep retraces the plain run, and branches off a failure run at each point of its plan.
#include "run.h"

static uint32_t entries_done;
static struct plan_entry *forked_entry;

static void conclude_fork(int wait_status) { forked_entry->outcome = run_conclude(wait_status, false); }

static bool must_end(void) { return channel->end_sweep || channel->log_used > LOG_BYTES / 2; }

static bool branch_off(struct plan_entry *entry) {
    enum outcome outcome = OUTCOME_UNTRIED;
    run_begin();
    enum attempt attempt = job.flags & JOB_ROLLBACK ? rollback_attempt(&outcome) : ATTEMPT_GIVEN_UP;
    if (attempt == ATTEMPT_BEGUN) return true;
    entry->outcome = outcome;
    if (attempt == ATTEMPT_ENDED) return false;
    run_begin();
    forked_entry = entry;
    enum forked forked = run_fork(conclude_fork);
    if (forked == FORK_IMPOSSIBLE) entry->outcome = OUTCOME_NEEDS_REPLAY;
    return forked == FORKED_CHILD;
}

bool sweep_try(struct site *site, struct plan_entry *entry) {
    if (must_end()) exit_now(0);
    if (site->hung)
        entry->outcome = OUTCOME_SKIPPED;
    else {
        if (branch_off(entry)) return true;
        site->hung = channel->stopped_serial == channel->run.serial && channel->final_probe;
        channel->supervision.impure = false;
        run_begin();
    }
    if (++entries_done == job.plan_size) exit_now(0);
    return false;
}
