// What the hooks in annotated functions call. server/src/pools/hook.ts writes those hooks, and is this file's twin.
// A hooked function calls itself: the outer call talks to the runtime, and the inner one runs the body.
#include "pool.h"
#include "wrap.h"

enum role {
    ROLE_ALLOCATES = 1,
    ROLE_RELEASES = 2,
    ROLE_RESETS = 4,
    ROLE_ZEROED = 8,
    ROLE_SIZED = 16,       // it is told the size of the block that it releases
    ROLE_UNFAILING = 32,   // it never returns NULL
    ROLE_MOVES_STATE = 64, // not annotated, yet it changes the pool
    ROLE_SHARED = 128,     // libraries call it too
    ROLE_HANDS_OUT = 256,  // not annotated, yet it gives out blocks
    ROLE_EXACT = 512,      // its blocks go to a function that would not know their redzones
    ROLE_ANNOTATED = ROLE_ALLOCATES | ROLE_RELEASES | ROLE_RESETS,
};

enum { REDZONE = 16, WIDEST_REDZONE = 64 };

// The call of pool code that a thread is in.
struct scope {
    const void *call;
    const struct frame *frame;
    uintptr_t return_address;
    bool is_annotated, moves_state;
};

struct pool_call {
    // From the hook. `unit` is what one more of the size parameter adds, and `width` that parameter's size.
    uintptr_t function, pool, size, unit, width, alignment, block, block_size;
    uintptr_t *addresses_seen;
    // For the hook: what to add to the size and to the size released, and what to return. `block` is changed too.
    uintptr_t extra, surplus, result;
    // The hook only makes room for these.
    struct scope outer;
    uint32_t role, stack;
    size_t front;
    struct {
        struct range extent;
        uintptr_t start, size, pool, stack;
    } old;
    bool has_begun, is_the_users;
};
_Static_assert(sizeof(struct pool_call) <= 32 * sizeof(long), "the hook makes room for 32 words");

static PER_THREAD struct scope scope;
static PER_THREAD bool runs_body_next;
PER_THREAD uint32_t allocation_under_way, last_overwriter;
static bool has_allocated, has_unseen_blocks;

// A longjmp leaves pool code without a word, so the frame has to be there still.
bool is_in_pool_code(const struct frame *caller) {
    if (!scope.frame) return false;
    if (!within(thread_stack, (uintptr_t)caller)) return true;
    uintptr_t address = scope.frame->return_address;
    if (address == (uintptr_t)return_trampoline) address = returns_original(scope.frame);
    if (scope.frame <= caller || address != scope.return_address) scope = (struct scope){0};
    return scope.frame;
}

// A program's own malloc is called before there is a job, by the runtime's start among others.
static bool is_ready(void) { return heap_settings.track_unwritten; }

static void tell_gap(enum fault_kind kind, uint32_t stack) {
    if (job.mode == MODE_PLAIN) report(&(struct fault_event){.kind = kind, .stack = stack});
}

// Released memory may be given out again behind the annotated functions' backs.
static void lose_sight(uint32_t role, const struct frame *caller) {
    if (role & ROLE_HANDS_OUT) {
        has_unseen_blocks = true;
        tell_gap(FAULT_UNSEEN_POOL_BLOCK, stack_of(caller));
    }
    if (!has_pools || !pools_try_lock()) return;
    pool_blocks_forget_released();
    pools_unlock();
}

WRAP(int, ordeal_pool_enter, (struct pool_call * call, uint32_t role)) {
    const struct frame *own = CALLER->parent;
    bool runs_body = runs_body_next;
    runs_body_next = false;
    fill_bytes(call, 0, sizeof *call);
    if (!is_ready()) return false;
    if (UNLIKELY(job.perturb_module)) unwritten_end_perturbation();
    if (is_in_pool_code(CALLER) && scope.call != call) call->outer = scope;
    if (runs_body) return false;
    call->role = role;
    scope = (struct scope){call, own, own->return_address, call->outer.is_annotated || role & ROLE_ANNOTATED,
                           call->outer.moves_state || role & ROLE_MOVES_STATE};
    if (scope.return_address == (uintptr_t)return_trampoline) scope.return_address = returns_original(own);
    call->is_the_users = !(role & ROLE_SHARED) || is_user_code(scope.return_address);
    if (role & ROLE_MOVES_STATE && !call->outer.is_annotated && !call->outer.moves_state) lose_sight(role, CALLER);
    return role & ROLE_ANNOTATED;
}

WRAP(void, ordeal_pool_leave, (struct pool_call * call)) {
    if (is_ready()) scope = call->outer;
}

WRAP(void, ordeal_pool_reset, (uintptr_t pool)) {
    uint32_t stack = stack_of(CALLER);
    if (!pools_try_lock()) return;
    pool_blocks_reset(pool, stack);
    pools_unlock();
}

static bool wants_redzones(const struct pool_call *call) {
    return job.flags & JOB_POOL_REDZONES && call->is_the_users && !call->outer.is_annotated;
}

// A chunk and the first block cut from it have one address. A function releases only one of the two.
static struct pool_block *block_to_release(const struct pool_call *call) {
    struct pool_block *block = pool_block_first((struct range){call->block, call->block + 1});
    for (struct pool_block *at = block; at && at->state != POOL_STACK_VARIABLE; at = at->outer) {
        if (at->start == call->block && at->state == POOL_LIVE) return at;
        if (at->start == call->block && at->releaser == call->function) break;
    }
    return block;
}

// Pool code releases what was never handed out, as when it stocks a free list.
static bool is_bad_release(const struct pool_call *call, const struct pool_block *block, struct fault_event *fault) {
    if (call->outer.is_annotated) return false;
    if (block) pool_describe(block, call->block, fault);
    bool is_block = block && block->start == call->block, is_clients = !call->outer.frame && has_allocated;
    fault->kind = is_block && is_released(block) ? FAULT_DOUBLE_FREE : FAULT_INVALID_FREE;
    if (is_block && is_released(block)) return pool_block_is_watched(block);
    if (is_block) {
        fault->count = call->block_size;
        return call->role & ROLE_SIZED && wants_redzones(call) && !has_unseen_blocks && call->block_size != block->size;
    }
    if (!is_clients || !call->is_the_users || has_unseen_blocks) return false;
    return wants_redzones(call) || (block && block->state == POOL_LIVE && pool_block_is_watched(block));
}

// Done before the body runs: once that has put the block back, another thread may take it.
static void release(struct pool_call *call, struct frame *caller) {
    if (!call->block || !pools_try_lock()) return;
    struct pool_block *block = block_to_release(call);
    struct fault_event fault = {.region = REGION_POOL, .offset = (int64_t)call->block, .stack = call->stack};
    bool is_bad = is_bad_release(call, block, &fault);
    if (!is_bad && block && block->start == call->block && block->state == POOL_LIVE) {
        call->old = (__typeof__(call->old)){block->extent, block->start, block->size, block->pool, block->stack};
        call->surplus = redzone_bytes(block);
        call->block = block->extent.start;
        block->releaser = call->function;
        if (block->empty_twins)
            block->empty_twins--;
        else
            pool_block_release(block, POOL_RELEASED, call->stack);
    }
    pools_unlock();
    if (is_bad) report_fatal(&fault, caller->parent, SIGABRT);
}

static void ask_for(struct pool_call *call, size_t front, size_t back) {
    size_t extra = call->unit && call->size < address_limit ? (front + back + call->unit - 1) / call->unit : 0;
    bool fits = extra && (call->width >= sizeof extra || !((call->size / call->unit + extra) >> (8 * call->width - 1)));
    call->front = fits ? front : 0;
    call->extra = fits ? extra : 0;
}

// The front redzone must keep the alignment that was asked for, or that all of the function's blocks have had.
static void ask_for_redzones(struct pool_call *call) {
    uintptr_t seen = *call->addresses_seen | WIDEST_REDZONE;
    size_t front = larger(larger(seen & -seen, REDZONE), round_up(call->alignment, REDZONE));
    size_t back = smaller(round_up(larger(call->size / 2, 1), REDZONE), WIDEST_REDZONE);
    // A block that is resized moves with the redzone that it has.
    if (call->surplus)
        ask_for(call, call->old.start - call->old.extent.start, back);
    else if (!call->block && wants_redzones(call) && !(call->role & ROLE_EXACT))
        ask_for(call, front, back);
}

static void record(const struct pool_call *call, struct pool_block pattern, size_t written) {
    if (!pools_try_lock()) return;
    has_allocated = true;
    pattern.allocator = call->function;
    pattern.made_in = allocation_under_way;
    pattern.extent.end = larger(pattern.extent.end, pattern.extent.start + 1);
    struct pool_block *block = pattern.size ? NULL : pool_block_first(pattern.extent);
    if (block && block->state == POOL_LIVE && block->start == pattern.start)
        block->empty_twins++;
    else if ((block = pool_block_add(&pattern)))
        pool_mark_new(block, written);
    if (allocation_under_way && allocation_under_way == last_overwriter)
        pool_blocks_forget_header(pattern.extent.start, allocation_under_way);
    pools_unlock();
}

static size_t bytes_written(const struct pool_call *call) {
    bool is_of_unknown_size = call->block && !call->old.start;
    bool is_all = call->role & ROLE_ZEROED || !call->is_the_users || call->outer.is_annotated || is_of_unknown_size;
    return is_all ? call->size : smaller(call->old.size, call->size);
}

static void conclude(struct pool_call *call) {
    uintptr_t memory = call->result;
    if (!memory && call->old.start && call->size) {
        struct pool_block kept = {.extent = call->old.extent, .start = call->old.start, .size = call->old.size};
        kept.pool = call->old.pool;
        kept.stack = (uint32_t)call->old.stack;
        record(call, kept, kept.size);
    }
    if (!memory || memory >= address_limit || call->size >= address_limit - memory) return;
    *call->addresses_seen |= memory;
    call->result += call->front;
    struct pool_block block = {.extent = {memory, memory + call->size + call->extra * call->unit},
                               .start = call->result,
                               .size = call->size,
                               .pool = call->pool,
                               .stack = call->stack};
    record(call, block, bytes_written(call));
    if (wants_redzones(call) && !call->extra && call->size) tell_gap(FAULT_NO_POOL_REDZONES, call->stack);
}

static bool fails(struct pool_call *call, struct frame *caller) {
    reach_first_point();
    bool only_releases = !(call->role & ROLE_ALLOCATES) || (call->role & ROLE_RELEASES && !call->size);
    if (only_releases || call->role & ROLE_UNFAILING || call->outer.is_annotated || !call->is_the_users) {
        call->stack = stack_of(caller);
        return false;
    }
    struct point point = point_reach(CALL_ordeal_pool, caller);
    call->stack = point.stack;
    return point.fails;
}

// Says whether the body is to run, or to run again.
WRAP(int, ordeal_pool_step, (struct pool_call * call)) {
    if (!call->has_begun) {
        call->has_begun = true;
        if (fails(call, CALLER)) return false;
        static _Atomic uint32_t allocations;
        if (call->role & ROLE_ALLOCATES && !call->outer.is_annotated) allocation_under_way = ++allocations;
        if (call->role & ROLE_RELEASES) release(call, CALLER);
        if (call->role & ROLE_ALLOCATES && (call->size || !(call->role & ROLE_RELEASES))) ask_for_redzones(call);
        return runs_body_next = true;
    }
    // The larger block may not fit the pool, or its slots. The redzone after it is the last to go.
    if (!call->result && call->extra && !call->block) {
        ask_for(call, 0, call->front ? REDZONE : 0);
        return runs_body_next = true;
    }
    conclude(call);
    if (!call->outer.is_annotated) allocation_under_way = 0;
    return false;
}
