// The one definition of a point: a failable call by the user's code, named by its site and its occurrence there.
#include "access.h"
#include "driver.h"
#include "run.h"
#include <errno.h>

static const struct {
    uint8_t family, error;
} calls[] = {
#define CALL(name, family, error, aliases) {FAMILY_##family, error},
#include "calls.def"
#undef CALL
};

enum { RECENT_FAILURES = 16 };

PER_THREAD uint64_t lineage;
PER_THREAD bool failed_since_sleep;
static PER_THREAD uint32_t children;
bool failed_in_this_process;
uint64_t calls_made;
static PER_THREAD struct { uint32_t stacks[RECENT_FAILURES], count; } recent_failures;

void lineage_begin(uint64_t own) {
    lineage = own;
    children = 0;
}

uint64_t lineage_of_next_child(void) { return mix(lineage, ++children); }

static void inject(const struct plan_entry *entry, enum call call, uint32_t stack) {
    struct run *run = &channel->run;
    run->first_failed_stack = stack;
    run->failed_allocation = calls[call].family == FAMILY_ALLOC;
    run->failing_family = entry->persistent ? calls[call].family : 0;
    run->plan_index = (uint32_t)(entry - job_plan());
    bad_read_seen = false;
    failed_in_this_process = true;
}

static void survey(struct site *site, uint64_t key, uint32_t occurrence, enum call call, uint32_t stack) {
    if (occurrence == 1) {
        site->key = key;
        site->stack = stack;
        site->call = call;
        job_list_site(site);
    }
    if (!channel->supervision.impure) atomic_store_explicit(&site->pure_count, occurrence, memory_order_relaxed);
}

static uint64_t site_key(enum call call, uint32_t stack) { return as_key(mix(mix(lineage, call), stack_key(stack))); }

static bool is_planned(enum call call, uint32_t stack) {
    uint64_t key = site_key(call, stack);
    struct site *site = job.flags & JOB_SURVEY ? job_site(key) : table_find(&channel->per_job, key);
    if (!site) return false;
    uint32_t occurrence = ++site->count;
    if (job.flags & JOB_SURVEY) survey(site, key, occurrence, call, stack);
    while (site->next_entry < site->end_entry && job_plan()[site->next_entry].occurrence == occurrence) {
        struct plan_entry *entry = &job_plan()[site->next_entry++];
        if (job.mode == MODE_SWEEP && !sweep_try(site, entry)) continue;
        inject(entry, call, stack);
        return true;
    }
    return false;
}

static bool failure_persists(enum call call, uint32_t stack) {
    return channel->run.failing_family == calls[call].family &&
           (!(job.flags & JOB_ONLY_LISTED) || job_lists(stack_key(stack)));
}

struct point point_reach(enum call call, struct frame *caller) {
    if (!is_user_call(caller)) return (struct point){0, false};
    reach_first_point();
    calls_made++;
    struct point point = {stack_of(caller), false};
    // A block that is lost with no failure has only its allocation to stop at.
    if (UNLIKELY(job.trap_signature) && job.trap_signature == stack_key(point.stack))
        debug_stop_on_return(call, caller);
    if (!point.stack || !(job.families & calls[call].family)) return point;
    bool is_first_failure = !failure_injected();
    point.fails = is_first_failure ? is_planned(call, point.stack) : failure_persists(call, point.stack);
    if (UNLIKELY(job.flags & JOB_BATCH) && !is_first_failure &&
        driver_reach(site_key(call, point.stack), call, point.stack)) {
        inject(&job_plan()[channel->run.plan_index], call, point.stack);
        point.fails = true;
    }
    if (LIKELY(!point.fails)) return point;
    channel->run.last_failed_stack = point.stack;
    recent_failures.stacks[recent_failures.count++ % RECENT_FAILURES] = point.stack;
    failed_since_sleep = true;
    if (is_first_failure && job.flags & JOB_STOP_AT_FAILURE) debug_stop_on_return(call, caller);
    errno = calls[call].error;
    return point;
}

static bool have_same_callers(const struct stack *a, const struct stack *b) {
    if (a->depth != b->depth) return false;
    for (uint32_t i = 1; i < a->depth; i++)
        if (a->addresses[i].module != b->addresses[i].module || a->addresses[i].offset != b->addresses[i].offset)
            return false;
    return true;
}

uint32_t failed_call_beside(uint32_t stack) {
    for (uint32_t age = 1; stack && age <= smaller(recent_failures.count, RECENT_FAILURES); age++) {
        uint32_t failed = recent_failures.stacks[(recent_failures.count - age) % RECENT_FAILURES];
        if (have_same_callers(stack_at(failed), stack_at(stack))) return failed;
    }
    return channel->run.last_failed_stack;
}
