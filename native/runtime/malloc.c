// The malloc family, on the guard heap.
#include "access.h"
#include "driver.h"
#include "wrap.h"
#include <errno.h>

enum {
    MALLOC_ALIGNMENT = 16,
    FENCED_BLOCKS = 8192,         // each takes two of the 65,530 mappings that the kernel allows
    FENCED_BLOCKS_PER_STACK = 16, // and after those, the ones at powers of two
    // realloc moves every block, to expose stale pointers, until doing so would make growth quadratic.
    MOVING_REGROWTHS = 32,
    MOVING_BYTES = 4096,
};

void *(*own_malloc)(size_t);
PER_THREAD uint32_t freeing_for;

static enum fence fence_for(uint32_t stack) {
    static _Atomic unsigned fenced;
    if (LIKELY(job.fence == FENCE_NONE) || !stack || fenced >= FENCED_BLOCKS) return FENCE_NONE;
    if (job.fence_stack && job.fence_stack != stack_key(stack)) return FENCE_NONE;
    if (!job.fence_stack && !channel->prebuilt) {
        _Atomic unsigned *count = table_obtain(&channel->per_job, mix(stack, FENCED_BLOCKS), sizeof *count);
        unsigned nth = count ? ++*count : UINT32_MAX;
        if (nth > FENCED_BLOCKS_PER_STACK && nth & (nth - 1)) return FENCE_NONE;
    }
    fenced++;
    return job.fence;
}

static struct block *allocate_block(struct request request, struct point point, struct frame *caller) {
    ensure_started();
    request.stack = point.stack;
    request.fence = fence_for(point.stack);
    struct block *block = point.fails ? NULL : heap_allocate(&request);
    if (!block)
        errno = ENOMEM;
    else if (point.stack)
        returns_watch(block, caller);
    return block;
}

ALWAYS_INLINE void *hand_over(const struct block *block) {
    void *memory = (void *)*(const volatile uintptr_t *)&block->start;
    block_in_hand = NULL;
    return memory;
}

ALWAYS_INLINE void *allocate(struct request request, enum call call, struct frame *caller) {
    const struct block *block = allocate_block(request, point_reach(call, caller), caller);
    return block ? hand_over(block) : NULL;
}

static size_t product(size_t count, size_t size) {
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

static void *allocate_aligned(size_t alignment, size_t size, enum call call, struct frame *caller) {
    size_t power = MALLOC_ALIGNMENT;
    while (power < alignment && power < SIZE_MAX / 2) power *= 2;
    return allocate((struct request){.size = size, .alignment = power}, call, caller);
}

static void bad_free(uintptr_t address, struct frame *caller) {
    if (!engaged) return;
    struct fault_event fault = {.offset = (int64_t)address, .stack = stack_of(caller)};
    if (in_heap(address))
        access_describe_heap(address, &fault);
    else if (is_on_a_stack(address))
        fault.region = REGION_STACK;
    bool is_repeated = fault.kind == FAULT_USE_AFTER_FREE && !fault.offset;
    fault.kind = is_repeated ? FAULT_DOUBLE_FREE : FAULT_INVALID_FREE;
    borrowed_describe_free(address, &fault);
    report_fatal(&fault, caller, SIGABRT);
}

ALWAYS_INLINE struct block *block_to_free(void *memory, struct frame *caller) {
    // Else these cache misses would come only after the record's.
    __builtin_prefetch((char *)memory - GUARD_BYTES);
    __builtin_prefetch(shadow_of((uintptr_t)memory));
    struct block *block = heap_find((uintptr_t)memory);
    if (UNLIKELY(!block || block->state != BLOCK_LIVE || block->start != (uintptr_t)memory)) {
        bad_free((uintptr_t)memory, caller);
        return NULL;
    }
    if (UNLIKELY(heap_damage(block))) access_check_guards(block, caller);
    return block;
}

// A run in place shows nothing new by itself, so it need not know where a block was freed.
ALWAYS_INLINE void release(void *memory, struct frame *caller) {
    struct block *block = block_to_free(memory, caller);
    uint32_t stack = running_in_place ? 0 : is_user_call(caller) ? stack_of(caller) : freeing_for;
    if (block && UNLIKELY(!heap_release(block, stack))) bad_free((uintptr_t)memory, caller);
}

static void *reallocate(void *memory, size_t size, enum call call, struct frame *caller) {
    struct request request = {.size = size, .alignment = MALLOC_ALIGNMENT};
    if (!memory) return allocate(request, call, caller);
    if (!size) {
        release(memory, caller);
        return NULL;
    }
    struct block *old = block_to_free(memory, caller);
    if (!old) return NULL;
    struct point point = point_reach(call, caller);
    bool may_stay = !point.fails && old->regrowths >= MOVING_REGROWTHS && old->size >= MOVING_BYTES;
    if (may_stay && heap_grow_in_place(old, size)) return adopt(memory, point, caller);
    // A block that libc grows for the user, as getline does, stays the user's.
    struct block *block = allocate_block(request, point, caller);
    if (!block) return NULL;
    if (!point.stack && old->stack) {
        block_in_hand = block;
        heap_adopt(block, old->stack);
    }
    block->regrowths = smaller(old->regrowths + 1, MOVING_REGROWTHS);
    copy_bytes((void *)block->start, memory, smaller(size, old->size));
    if (UNLIKELY(old->fenced)) heap_unwatch_end(old);
    if (point.stack && heap_settings.track_unwritten) unwritten_inherit(block, old);
    heap_watch_end(block);
    heap_release(old, point.stack ? point.stack : freeing_for);
    return hand_over(block);
}

void *adopt(void *memory, struct point point, struct frame *caller) {
    struct block *block = point.stack ? heap_find_live((uintptr_t)memory) : NULL;
    if (block) {
        heap_adopt(block, point.stack);
        returns_watch(block, caller);
    }
    return memory;
}

void *allocate_copy(const void *from, size_t size, size_t extra, enum call call, struct frame *caller) {
    struct request request = {.size = size + extra, .alignment = MALLOC_ALIGNMENT, .zeroed = true};
    char *copy = !own_malloc                       ? allocate(request, call, caller)
                 : point_reach(call, caller).fails ? NULL
                                                   : own_malloc(request.size);
    if (!copy) return NULL;
    copy_bytes(copy, from, size);
    fill_bytes(copy + size, 0, extra);
    return copy;
}

WRAP(void *, malloc, (size_t size)) {
    return allocate((struct request){.size = size, .alignment = MALLOC_ALIGNMENT}, CALL_malloc, CALLER);
}

WRAP(void *, calloc, (size_t count, size_t size)) {
    struct request request = {.size = product(count, size), .alignment = MALLOC_ALIGNMENT, .zeroed = true};
    return allocate(request, CALL_calloc, CALLER);
}

WRAP(void *, realloc, (void *memory, size_t size)) { return reallocate(memory, size, CALL_realloc, CALLER); }

WRAP(void *, reallocarray, (void *memory, size_t count, size_t size)) {
    return reallocate(memory, product(count, size), CALL_reallocarray, CALLER);
}

WRAP(void, free, (void *memory)) {
    if (memory) release(memory, CALLER);
}

WRAP(void *, aligned_alloc, (size_t alignment, size_t size)) {
    return allocate_aligned(alignment, size, CALL_aligned_alloc, CALLER);
}

WRAP(void *, memalign, (size_t alignment, size_t size)) {
    return allocate_aligned(alignment, size, CALL_memalign, CALLER);
}

WRAP(void *, valloc, (size_t size)) {
    ensure_started();
    return allocate_aligned(page_size, size, CALL_valloc, CALLER);
}

WRAP(void *, pvalloc, (size_t size)) {
    ensure_started();
    return allocate_aligned(page_size, larger(size, round_up(size, page_size)), CALL_valloc, CALLER);
}

WRAP(int, posix_memalign, (void **result, size_t alignment, size_t size)) {
    if (alignment < sizeof(void *) || alignment & (alignment - 1)) return EINVAL;
    void *memory = allocate_aligned(alignment, size, CALL_posix_memalign, CALLER);
    if (!memory) return ENOMEM;
    check_range(result, sizeof *result, ACCESS_WRITE, CALLER);
    *result = memory;
    return 0;
}

WRAP(size_t, malloc_usable_size, (void *memory)) {
    const struct block *block = heap_find_live((uintptr_t)memory);
    return block ? block->size : 0;
}
