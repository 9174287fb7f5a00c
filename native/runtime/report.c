// Every check ends here. A fault is told once for each job and failed call; a leak again only when it is larger.
#include "access.h"
#include "holders.h"
#include "run.h"

bool bad_read_seen;

static bool is_about_blocks(const struct fault_event *fault) {
    return fault->kind == FAULT_LEAK || fault->kind == FAULT_UNFREED;
}

static bool is_told_per_trigger(const struct fault_event *fault) {
    return fault->kind != FAULT_UNWRITTEN_READ && fault->kind != FAULT_FD_CLOSED;
}

// What a bad read returned is garbage, so these would only be its echoes.
static bool may_follow_from_bad_read(const struct fault_event *fault) {
    bool is_wrong_size = fault->region == REGION_POOL && !fault->offset;
    return fault->kind == FAULT_SIGNAL || fault->kind == FAULT_STACK_OVERFLOW || fault->kind == FAULT_ABORT_CALL ||
           fault->kind == FAULT_ASSERTION || (fault->kind == FAULT_INVALID_FREE && !is_wrong_size);
}

static uint64_t novelty_key(const struct fault_event *fault) {
    const struct run *run = &channel->run;
    if (job.flags & JOB_BATCH) return mix(fault->signature, run->plan_index);
    if (!failure_injected() || !is_told_per_trigger(fault)) return fault->signature;
    uint64_t key = mix(mix(fault->signature, run->first_failed_stack), job_plan()[run->plan_index].persistent);
    return fault->kind == FAULT_ASSERTION ? mix(key, run->last_failed_stack) : key;
}

void report_regardless(struct fault_event *fault, enum news news) {
    fault->last_failed_stack = channel->run.last_failed_stack;
    fault->plan_index = channel->run.plan_index;
    channel->run.news |= news;
    log_emit(EVENT_FAULT, fault, sizeof *fault, NULL, 0);
}

// True if it was new.
static bool consider(struct fault_event *fault) {
    uint64_t nature = mix(KEY_OF_FAULT, fault->kind | fault->returns << 8 | (uint64_t)fault->holder << 32);
    fault->signature = as_key(mix(mix(nature, stack_key(fault->stack)), stack_key(fault->block_stack)));
    // Until its call fails, a failure run is the plain run over again.
    if (!engaged || (job.mode != MODE_PLAIN && !failure_injected()) || job_lists(fault->signature)) return false;
    if (bad_read_seen && may_follow_from_bad_read(fault)) return false;
    uint64_t key = novelty_key(fault), *largest = table_find(&channel->per_job, key);
    bool is_new = !largest;
    if (is_new) {
        if (!(job.flags & JOB_BATCH)) rollback_give_up();
        largest = table_obtain(&channel->per_job, key, sizeof *largest);
    } else if (!is_about_blocks(fault) || fault->size <= *largest)
        return false;
    if (largest) *largest = fault->size;
    bool may_have_holder = fault->kind == FAULT_USE_AFTER_FREE && fault->region == REGION_HEAP;
    if (may_have_holder) fault->holder = holder_of_freed(last_freed_touched);
    report_regardless(fault, is_new ? NEWS_OF_A_FAULT : NEWS_OF_A_LARGER_LEAK);
    if (fault->holder) watch_tell(fault);
    return is_new;
}

void report(struct fault_event *fault) {
    consider(fault);
    debug_stop_at_fault(fault, false);
}

void report_bad_read(struct fault_event *fault) {
    if (consider(fault)) unwritten_tell_recent();
    bad_read_seen = true;
    debug_stop_at_fault(fault, false);
}

void report_fatal(struct fault_event *fault, const struct frame *caller, int signal) {
    fault->flags |= FAULT_FATAL;
    if (consider(fault)) {
        unwritten_tell_recent();
        output_show_pending();
    }
    channel->run.faulted = true;
    debug_stop_at_fault(fault, !caller);
    run_die(signal);
}
