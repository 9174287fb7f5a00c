// Which pool blocks there are. A record lasts until the pool, the heap or the kernel gives its memory out again.
#include "pool.h"

enum { LEAST_ALIGNMENT = 16, LARGEST_HEADER = 64 };

static struct pool_block *outermost, *released, *recent;

static struct pool_block **tree_in(struct pool_block *outer) { return outer ? &outer->inner : &outermost; }
static bool holds(struct range outer, struct range inner) {
    return outer.start <= inner.start && inner.end <= outer.end;
}

// A block is usually asked for several times in a row.
static struct pool_block *first_in(struct pool_block *outer, struct range range) {
    if (recent && recent->outer == outer && within(recent->extent, range.start) && range.start < range.end)
        return recent;
    struct pool_block *block = pool_tree_first(*tree_in(outer), range);
    if (block && !block->inner) recent = block;
    return block;
}

static void leave_list(struct pool_block *block) {
    if (!block->link_to_this) return;
    *block->link_to_this = block->next;
    if (block->next) block->next->link_to_this = block->link_to_this;
    block->link_to_this = NULL;
}

static void join_list(struct pool_block **list, struct pool_block *block) {
    leave_list(block);
    block->next = *list;
    if (block->next) block->next->link_to_this = &block->next;
    block->link_to_this = list;
    *list = block;
}

static void place(struct pool_block *block, struct pool_block *outer) {
    block->outer = outer;
    pool_tree_insert(tree_in(outer), block);
}

static void forget(struct pool_block *block) {
    while (block->inner) forget(block->inner);
    pool_tree_remove(tree_in(block->outer), block);
    leave_list(block);
    pool_mark_all_written(block);
    pool_unmark(block->extent);
    if (recent == block) recent = NULL;
    pool_record_free(block);
}

static void forget_within(struct pool_block *outer, struct range range) {
    for (struct pool_block *block; (block = first_in(outer, range));) {
        bool holds_more = block->extent.start < range.start || block->extent.end > range.end;
        if (block->state == POOL_LIVE && holds_more && holds(block->extent, range)) return forget_within(block, range);
        forget(block);
    }
}

void pools_forget(uintptr_t start, size_t size) {
    if (!pools_try_lock()) return;
    forget_within(NULL, (struct range){start, start + size});
    poison_forget((struct range){start, start + size});
    pools_unlock();
}

// A function's end wipes the anchor with its other redzones, and the next call does not bring it back.
static bool is_anchored(const struct pool_block *variable) {
    return *shadow_of(variable->extent.end - GRANULE) == SHADOW_POOL_ANCHOR;
}

bool pool_block_is_watched(const struct pool_block *block) {
    while (block->outer) block = block->outer;
    return block->state != POOL_STACK_VARIABLE || is_anchored(block);
}

static bool is_stack_redzone(uint8_t mark) {
    return (mark >= SHADOW_STACK_LEFT && mark <= SHADOW_POOL_ANCHOR) || mark == SHADOW_ALLOCA_LEFT ||
           mark == SHADOW_ALLOCA_RIGHT;
}

static struct range stack_holding(uintptr_t address) {
    size_t count;
    const struct thread *all = threads_list(&count);
    for (size_t i = 0; i < count; i++)
        if (!all[i].has_left && within(all[i].stack, address)) return all[i].stack;
    return (struct range){0, 0};
}

// Records the local around a new block. A longjmp wipes all redzones; the blocks are then kept, but not watched.
static void note_stack_variable(struct range extent, struct range stack) {
    struct pool_block *known = first_in(NULL, extent);
    bool is_known = known && known->state == POOL_STACK_VARIABLE && within(known->extent, extent.start);
    if (is_known && is_anchored(known)) return;
    struct range variable = {round_down(extent.start, GRANULE), round_down(extent.start, GRANULE)};
    while (variable.end < stack.end && !is_stack_redzone(*shadow_of(variable.end))) variable.end += GRANULE;
    uint8_t *after = shadow_of(variable.end);
    bool has_redzones = variable.end < stack.end && *after != SHADOW_STACK_LEFT && *after != SHADOW_ALLOCA_LEFT;
    if (!has_redzones && is_known && holds(known->extent, extent)) return;
    while (has_redzones && variable.start > stack.start && !is_stack_redzone(*shadow_of(variable.start - GRANULE)))
        variable.start -= GRANULE;
    variable = has_redzones ? (struct range){variable.start, variable.end + GRANULE} : extent;
    forget_within(NULL, variable);
    struct pool_block *record = pool_record_new(&(struct pool_block){.extent = variable, .state = POOL_STACK_VARIABLE});
    if (!record) return;
    if (has_redzones) *after = SHADOW_POOL_ANCHOR;
    place(record, NULL);
}

struct pool_block *pool_block_first(struct range range) {
    struct pool_block *block = first_in(NULL, range);
    while (block && block->inner) {
        struct range part = {larger(range.start, block->extent.start), range.end};
        if (block->state != POOL_STACK_VARIABLE) part.end = part.start + 1;
        struct pool_block *inner = first_in(block, part);
        if (!inner) break;
        block = inner;
    }
    return block && block->state != POOL_STACK_VARIABLE ? block : NULL;
}

static bool may_hold(const struct pool_block *outer, const struct pool_block *block) {
    if (outer->state == POOL_STACK_VARIABLE) return holds(outer->extent, block->extent);
    bool is_same_pool = outer->pool == block->pool && outer->allocator == block->allocator;
    // One allocator has only passed on what another gave it.
    bool is_same_block = outer->made_in == block->made_in && outer->start == block->extent.start &&
                         pool_block_end(outer) == block->extent.end;
    return outer->state == POOL_LIVE && !is_same_pool && !is_same_block &&
           holds((struct range){outer->start, pool_block_end(outer)}, block->extent);
}

// An arena reuses its memory a piece at a time, so the rest of an old block stays released. A slot's spare bytes do
// not.
static bool keep_rest(struct pool_block *old, struct range taken) {
    uintptr_t rest = round_up(taken.end, LEAST_ALIGNMENT);
    if (old->state != POOL_RESET || rest >= old->extent.end) return false;
    pool_unmark((struct range){old->extent.start, rest});
    old->extent.start = rest;
    return true;
}

static void displace(struct pool_block *old, struct pool_block *block) {
    if (keep_rest(old, block->extent)) return;
    if (old->state == POOL_LIVE && !old->size && old->start == block->start) block->empty_twins = old->empty_twins + 1;
    // A block that was given back unseen may hold blocks that are alive.
    struct pool_block *inner = old->state == POOL_LIVE ? old->inner : NULL, *outer = old->outer;
    if (inner) old->inner = NULL, old->extent.end = old->extent.start;
    forget(old);
    for (struct pool_block *moved; (moved = inner);) {
        pool_tree_remove(&inner, moved);
        place(moved, outer);
    }
}

// A slot that is given out again keeps its record, and so its place in the tree.
static struct pool_block *succeed(struct pool_block *old, struct pool_block *block) {
    leave_list(old);
    pool_unmark(old->extent);
    block->lower = old->lower;
    block->higher = old->higher;
    block->outer = old->outer;
    *old = *block;
    pool_record_free(block);
    join_list(pool_list(old->pool), old);
    return old;
}

struct pool_block *pool_block_add(const struct pool_block *pattern) {
    struct pool_block *block = pool_record_new(pattern), *outer = NULL;
    if (!block) return NULL;
    struct range stack = in_heap(block->start) ? (struct range){0, 0} : stack_holding(block->start);
    if (stack.end) note_stack_variable(block->extent, stack);
    for (struct pool_block *old; (old = first_in(outer, block->extent));) {
        if (is_released(old) && holds(old->extent, block->extent) && holds(block->extent, old->extent))
            return succeed(old, block);
        if (may_hold(old, block))
            pool_mark_all_written(outer = old);
        else
            displace(old, block);
    }
    place(block, outer);
    join_list(pool_list(block->pool), block);
    return recent = block;
}

void pool_block_release(struct pool_block *block, enum pool_state state, uint32_t stack) {
    if (!pool_block_is_watched(block)) return forget(block);
    while (block->inner) forget(block->inner);
    block->state = state;
    block->free_stack = stack;
    join_list(&released, block);
    pool_mark_released(block);
}

void pool_blocks_reset(uintptr_t pool, uint32_t stack) {
    if (!outermost) return;
    // Releasing a block also removes those inside it, so the ones to release are set apart first.
    static struct pool_block *chosen;
    for (struct pool_block *block = *pool_list(pool), *next; block; block = next) {
        next = block->next;
        if (block->pool == pool) join_list(&chosen, block);
    }
    while (chosen) pool_block_release(chosen, POOL_RESET, stack);
}

void pool_blocks_forget_header(uintptr_t start, uint32_t allocation) {
    struct range header = {start - LARGEST_HEADER, start};
    for (struct pool_block *block; header.start < header.end && (block = pool_block_first(header));) {
        header.start = block->inner ? header.start + GRANULE : block->extent.end;
        if (is_released(block) && block->overwritten_in == allocation) forget(block);
    }
}

void pool_blocks_forget_released(void) {
    while (released) forget(released);
}
