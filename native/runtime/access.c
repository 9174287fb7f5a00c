#include "access.h"
#include "driver.h"
#include "wrap.h"
#include <string.h>

const struct block *last_freed_touched;
PER_THREAD uintptr_t open_write;

static uintptr_t distance(const struct block *block, uintptr_t address) {
    if (!block || block->state == BLOCK_UNUSED) return UINTPTR_MAX;
    if (address < block->start) return block->start - address;
    // An overrun is the likelier of two equally near explanations, and a live block the likelier owner.
    return address < block_end(block) ? 0 : address - block_end(block) + (block->state == BLOCK_FREED ? 16 : 0);
}

static const struct block *nearest_block(uintptr_t address) {
    const struct block *own = heap_find(address), *best = own;
    if (own->fenced) return own;
    for (const struct block *other = own - 1; other > block_at(0) && other > own - 256; other--) {
        if (other->state == BLOCK_UNUSED) continue;
        if (distance(other, address) < distance(best, address)) best = other;
        break;
    }
    if (block_index(own) + 1 < block_count() && distance(own + 1, address) < distance(best, address)) best = own + 1;
    return best;
}

void access_describe_heap(uintptr_t address, struct fault_event *fault) {
    const struct block *block = nearest_block(address);
    fault->region = REGION_HEAP;
    fault->size = block->size;
    fault->offset = (int64_t)(address - block->start);
    fault->block_stack = block->stack;
    fault->kind = fault->offset < 0 ? FAULT_UNDERRUN : FAULT_OVERRUN;
    if (block->state != BLOCK_FREED) return;
    fault->kind = FAULT_USE_AFTER_FREE;
    fault->free_stack = block->free_stack;
    last_freed_touched = block;
}

// Code that the compiler did not check has written there, at some time before now.
void access_check_guards(const struct block *block, struct frame *caller) {
    uintptr_t damaged = heap_damage(block);
    if (LIKELY(!damaged) || !block->stack) return;
    struct fault_event fault = {.kind = damaged < block->start ? FAULT_UNDERRUN : FAULT_OVERRUN,
                                .flags = FAULT_WRITE | FAULT_DAMAGE,
                                .region = REGION_HEAP,
                                .size = block->size,
                                .offset = (int64_t)(damaged - block->start),
                                .stack = caller ? stack_of(caller) : 0,
                                .block_stack = block->stack};
    report_fatal(&fault, caller, SIGABRT);
}

static bool judge_heap(uintptr_t start, size_t size, enum access access, struct frame *caller,
                       struct fault_event *fault) {
    struct block *block = heap_find_live(start);
    size_t inside = block ? smaller(size, block_end(block) - start) : 0;
    if (inside) {
        if (access == ACCESS_READ) unwritten_read(&TRACKED(block), start, inside, caller);
        if (access == ACCESS_WRITE) unwritten_write(block, start, inside);
        if (UNLIKELY(block->fenced) && start + inside > round_down(block_end(block), GRANULE) - GRANULE)
            heap_count_end_access(block);
    }
    if (LIKELY(inside == size)) return false;
    access_describe_heap(start + inside, fault);
    return true;
}

uintptr_t first_outside_variables(uintptr_t start, size_t size) {
    uintptr_t end = start + smaller(size, address_limit), at = start;
    for (; at < end && (at = shadow_first_marked(at, end - at)); at = round_up(at + 1, GRANULE))
        if (*shadow_of(at) != SHADOW_POOL && !is_poison(*shadow_of(at))) return at;
    return 0;
}

static bool judge_variable(uintptr_t start, size_t size, struct fault_event *fault) {
    if (within(borrowed_area, start)) return borrowed_describe(start, size, fault);
    uintptr_t marked = first_outside_variables(start, size);
    return marked && variable_describe(marked, fault);
}

bool access_describe_open_write(uintptr_t reached, struct fault_event *fault) {
    if (!open_write || reached <= open_write || in_heap(open_write)) return false;
    uintptr_t marked = first_outside_variables(open_write, reached - open_write);
    return marked && variable_describe(marked, fault);
}

void access_judge(uintptr_t start, size_t size, enum access access, struct frame *caller) {
    if (UNLIKELY(job.perturb_module)) unwritten_end_perturbation();
    struct fault_event fault;
    fill_bytes(&fault, 0, sizeof fault);
    bool is_bad = UNLIKELY(has_pools) && (pool_judge(start, size, access, caller, &fault) ||
                                          (has_user_poison && poison_judge(start, size, &fault)));
    if (!is_bad)
        is_bad = in_heap(start) ? judge_heap(start, size, access, caller, &fault) : judge_variable(start, size, &fault);
    if (LIKELY(!is_bad) || !engaged) return;
    fault.count = size;
    fault.stack = stack_of(caller);
    if (!is_write(access)) return report_bad_read(&fault);
    fault.flags |= FAULT_WRITE;
    report_fatal(&fault, caller, SIGABRT);
}

size_t check_bounded_string(const char *text, size_t limit, struct frame *caller) {
    size_t length = LIBC(strnlen)(text, limit);
    if (UNLIKELY(job.perturb_module) && is_user_call(caller)) {
        // Another fill may end the string elsewhere.
        struct tracked block;
        unwritten_end_perturbation();
        if (unwritten_find((uintptr_t)text, &block)) unwritten_read(&block, (uintptr_t)text, length, caller);
        length = LIBC(strnlen)(text, limit);
    }
    check_range(text, smaller(length + 1, limit), ACCESS_READ, caller);
    return length;
}

// Unwritten bytes stay unwritten in another block. Anywhere else they are lost from sight, so the copy counts as a
// read.
void check_copy(void *to, const void *from, size_t size, struct frame *caller) {
    if (!is_user_call(caller)) return;
    bool stays_unwritten =
        shadow_first_marked((uintptr_t)from, size) && unwritten_copy((uintptr_t)to, (uintptr_t)from, size);
    check_range(to, size, stays_unwritten ? ACCESS_OVERWRITE : ACCESS_WRITE, caller);
    check_range(from, size, stays_unwritten ? ACCESS_PASS_ON : ACCESS_READ, caller);
}
