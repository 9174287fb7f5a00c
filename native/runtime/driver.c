// What a generated driver's main does. A batch is a sweep in which each entry of the plan is one call, made in a
// rollback or fork of its own. Any other job makes one call, as if that were the whole program.
#include "driver.h"
#include "access.h"
#include "holders.h"
#include "wrap.h"

enum { MAX_SITES = 256, STATUSES = 128 };

union value {
    uint64_t bits;
    void *pointer;
};

// server/src/functions/driver.ts writes a table of these.
struct function {
    int (*accepts)(const union value *values);
    void (*call)(const union value *values);
};

bool driving;
static const struct function *functions;
static const char *input;
static uint32_t follower;
static bool is_following;

static struct reached {
    uint64_t site;
    uint32_t stack, call, count;
} * reached;
static size_t reached_count;

bool driver_reach(uint64_t site, enum call call, uint32_t stack) {
    struct reached *item = reached;
    while (item < reached + reached_count && item->site != site) item++;
    // Too many to keep count of here: a run of its own has a survey.
    if (item == reached + MAX_SITES) {
        channel->supervision.impure = true;
        run_exit(0);
    }
    if (item == reached + reached_count) reached[reached_count++] = (struct reached){site, stack, call, 0};
    const struct plan_entry *entry = &job_plan()[channel->run.plan_index];
    return ++item->count == entry->occurrence && site == entry->site;
}

void driver_tell_sites(void) {
    if (!(job.flags & JOB_BATCH) || job_plan()[channel->run.plan_index].occurrence) return;
    for (const struct reached *item = reached; item < reached + reached_count; item++) {
        struct fault_event site = {.kind = FAULT_SITE,
                                   .signature = item->site,
                                   .size = item->call,
                                   .count = item->count,
                                   .stack = item->stack};
        report_regardless(&site, 0);
    }
}

static void *give_block(const struct argument *argument) {
    struct block *block = heap_allocate(&(struct request){.size = argument->value, .alignment = 16, .zeroed = true});
    if (!block) runtime_fail("cannot allocate an argument");
    copy_bytes((void *)block->start, input + argument->contents, argument->contents_size);
    return (void *)block->start;
}

// Only this run has the file, so a fork is still a true copy.
static int open_file(const struct argument *argument) {
    rollback_give_up();
    long fd = marked_call(SYS_memfd_create, (long)"argument", 0, 0);
    if (fd < 0) runtime_fail("cannot make a file for an argument");
    SYS(pwrite64, fd, input + argument->contents, argument->contents_size, 0);
    return (int)fd;
}

static union value value_of(const struct argument *argument, unsigned slot, enum fence layout) {
    switch (argument->kind) {
    case ARGUMENT_BUFFER:
        if (argument->flags & BUFFER_TAKEN) return (union value){.pointer = give_block(argument)};
        return (union value){.pointer = borrowed_lend(slot, argument, layout, input + argument->contents)};
    case ARGUMENT_DESCRIPTOR: return (union value){.bits = (uint64_t)open_file(argument)};
    case ARGUMENT_STREAM: return (union value){.pointer = LIBC(fdopen)(open_file(argument), "r+")};
    default: return (union value){.bits = argument->value};
    }
}

static _Noreturn void refuse(const char *missing_symbol) {
    struct fault_event fault = {.kind = FAULT_NOT_CALLED};
    text_append(fault.name, sizeof fault.name, missing_symbol);
    report_regardless(&fault, 0);
    run_exit(0);
}

static _Noreturn void conclude(const void *result, size_t size);

static _Noreturn void invoke(uint32_t offset) {
    const struct invocation *invocation = (const struct invocation *)(input + offset);
    const struct argument *arguments = invocation->arguments;
    // The run that looks for the culprit of damaged guard bytes asks for a side.
    enum fence layout = job.fence >= FENCE_END ? job.fence : invocation->layout;
    union value values[MAX_ARGUMENTS] = {0};
    for (unsigned i = 0; i < invocation->argument_count; i++)
        values[i] = value_of(&arguments[i], is_following ? MAX_ARGUMENTS + i : i, layout);
    for (unsigned i = 0; i < invocation->argument_count; i++)
        if (arguments[i].kind == ARGUMENT_END)
            values[i].bits = values[arguments[i].value].bits + arguments[arguments[i].value].value;
    const struct function *function = &functions[invocation->function];
    if (function->accepts && !function->accepts(values)) refuse("");
    function->call(values);
    conclude(NULL, 0);
}

// The result is part of what a run does, for the test of whether never-written bytes matter.
static int status_for(const void *result, size_t size) {
    uint64_t bits = 0;
    if (standalone || size > sizeof bits) return 0;
    copy_bytes(&bits, result, size);
    return (int)(mix(bits, 0) % STATUSES);
}

// NOLINTNEXTLINE(misc-no-recursion): once, for the follower
static void conclude(const void *result, size_t size) {
    if (follower && !is_following) {
        is_following = true;
        channel->run.failing_family = job.families = 0;
        borrowed_recall();
        invoke(follower);
    }
    if (!is_following) {
        borrowed_check_guards();
        driver_tell_sites();
        holders_find_stashes();
        holders_hand_over((struct range){(uintptr_t)result, (uintptr_t)result + size});
        for (unsigned slot = 0; slot < MAX_ARGUMENTS && heap.live_user_blocks; slot++)
            holders_hand_over(borrowed_output(slot));
        descriptors_check();
        leaks_check(main_arguments);
    }
    output_show_pending();
    run_exit(status_for(result, size));
}

// Returns in the run that is to make the call of that entry. After a hang, the rest are skipped.
static uint32_t branch_for_each_entry(void) {
    struct site batch = {0};
    for (uint32_t index = 0;; index++) {
        borrowed_reset();
        if (!sweep_try(&batch, &job_plan()[index])) continue;
        channel->run.plan_index = index;
        return index;
    }
}

EXPORT int ordeal_drive(const struct function *table) {
    if (!engaged) runtime_fail("this driver runs only under Ordeal");
    driving = true;
    functions = table;
    reached = scratch_reserve(MAX_SITES * sizeof *reached);
    borrowed_start();
    reach_first_point();
    input = job_input();
    const struct trial *trial = (const struct trial *)input + (job.flags & JOB_BATCH ? branch_for_each_entry() : 0);
    follower = trial->follower;
    invoke(trial->invocation);
}

EXPORT void ordeal_returned(const void *result, size_t size) { conclude(result, size); }

// Stands in for a function that nothing defines.
EXPORT void ordeal_unresolved(const char *name) { refuse(name); }
