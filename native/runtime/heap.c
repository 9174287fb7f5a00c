// Lays blocks out in their slots, and holds freed ones back in a quarantine.
#include "access.h"
#include <sys/mman.h>

// Beyond this, a block's shadow stays 0 whatever its state, so that huge blocks cost only what the program touches.
#define SHADOWED_BYTES ((size_t)64 << 20)
#define LARGEST_BLOCK ((size_t)16 << 30)
enum { QUARANTINE_WEIGHT_LIMIT = 256 << 10, WATCHED_ACCESSES = 64 };

typedef uint64_t __attribute__((aligned(1), may_alias)) loose_word;
#define EVERY_BYTE(value) (0x0101010101010101 * (uint64_t)(value))

struct heap heap;
PER_THREAD const struct block *volatile block_in_hand;
struct heap_settings heap_settings = {.fill = 0xcd, .quarantine_bytes = 1 << 20};
static struct {
    uint32_t oldest, newest;
    size_t weight;
} quarantine;

static _Atomic bool locked;

bool heap_try_lock(void) { return !atomic_exchange_explicit(&locked, true, memory_order_acquire); }

static void wait_for_lock(void) {
    for (unsigned tries = 0; locked || !heap_try_lock(); tries++)
        if (tries > 200) SYS(sched_yield);
}

inline void heap_lock(void) {
    if (is_single_threaded()) return;
    if (UNLIKELY(!heap_try_lock())) wait_for_lock();
}

inline void heap_unlock(void) { atomic_store_explicit(&locked, false, memory_order_release); }

ALWAYS_INLINE void fill_16(uintptr_t at, uint8_t value) {
    ((loose_word *)at)[0] = ((loose_word *)at)[1] = EVERY_BYTE(value);
}

// May write up to 15 bytes too many, into the guard that follows an unfenced block.
ALWAYS_INLINE void fill_block(const struct block *block, uint8_t value) {
    if (block->size > 64 || block->fenced)
        fill_bytes((void *)block->start, value, smaller(block->size, FILLED_BYTES));
    else
        for (uintptr_t at = block->start; at < block_end(block); at += 16) fill_16(at, value);
}

// A fenced block's guard bytes end where its protected pages start.
static struct range guarded_range(const struct block *block) {
    uintptr_t start = round_down(block->start, page_size), end = round_up(block_end(block), page_size);
    return (struct range){larger(block->start - GUARD_BYTES, start), smaller(block_end(block) + GUARD_BYTES, end)};
}

static void write_guards(const struct block *block) {
    if (LIKELY(!block->fenced)) {
        fill_16(block->start - GUARD_BYTES, GUARD_BEFORE);
        fill_16(block_end(block), GUARD_AFTER);
        return;
    }
    struct range guarded = guarded_range(block);
    fill_bytes((void *)guarded.start, GUARD_BEFORE, block->start - guarded.start);
    fill_bytes((void *)block_end(block), GUARD_AFTER, guarded.end - block_end(block));
}

ALWAYS_INLINE bool holds_16(uintptr_t at, uint8_t value) {
    return !((((loose_word *)at)[0] ^ EVERY_BYTE(value)) | (((loose_word *)at)[1] ^ EVERY_BYTE(value)));
}

static uintptr_t first_damaged(const struct block *block) {
    struct range guarded = {block->start - GUARD_BYTES, block_end(block) + GUARD_BYTES};
    if (block->fenced) guarded = guarded_range(block);
    for (uintptr_t at = block_end(block); at < guarded.end; at++)
        if (*(uint8_t *)at != GUARD_AFTER) return at;
    for (uintptr_t at = block->start; at-- > guarded.start;)
        if (*(uint8_t *)at != GUARD_BEFORE) return at;
    return 0;
}

inline uintptr_t heap_damage(const struct block *block) {
    bool intact =
        !block->fenced && holds_16(block->start - GUARD_BYTES, GUARD_BEFORE) && holds_16(block_end(block), GUARD_AFTER);
    return LIKELY(intact) ? 0 : first_damaged(block);
}

static void drop_pages(uintptr_t start, uintptr_t end) {
    rollback_give_up();
    uintptr_t first = smaller(round_up(start, page_size), end), last = larger(round_down(end, page_size), first);
    fill_bytes((void *)start, 0, first - start);
    SYS(madvise, first, last - first, MADV_DONTNEED);
    fill_bytes((void *)last, 0, end - last);
}

// Shadows the block from `from` on, which is the start of a granule, and the rest of its slot.
static void write_shadow(const struct block *block, uintptr_t from, uintptr_t slot_end, bool unwritten) {
    uintptr_t end = block_end(block), whole_end = round_down(end, GRANULE);
    uintptr_t watched_end = unwritten ? smaller(whole_end, larger(from, block->start + FILLED_BYTES)) : from;
    shadow_fill(from, watched_end - from, SHADOW_UNWRITTEN);
    if (whole_end - watched_end > FILLED_BYTES)
        shadow_reset((struct range){watched_end, whole_end});
    else
        shadow_fill(watched_end, whole_end - watched_end, 0);
    shadow_fill(whole_end, smaller(slot_end - whole_end, FILLED_BYTES), SHADOW_HEAP);
    if (end != whole_end && !(unwritten && block->size <= FILLED_BYTES)) *shadow_of(end) = end % GRANULE;
}

static uint8_t *watched_shadow(const struct block *block) {
    bool is_watched = block->fenced && job.fence == FENCE_ALIGNED && !channel->prebuilt && block->size >= GRANULE;
    return is_watched ? shadow_of(block_end(block) - GRANULE) : NULL;
}

inline void heap_watch_end(const struct block *block) {
    uint8_t *shadow = watched_shadow(block);
    if (shadow && block->next < WATCHED_ACCESSES && (*shadow < GRANULE || *shadow == SHADOW_UNWRITTEN))
        *shadow = SHADOW_LAST_WHOLE;
}

void heap_unwatch_end(const struct block *block) {
    uint8_t *shadow = watched_shadow(block);
    if (shadow && *shadow == SHADOW_LAST_WHOLE) *shadow = 0;
}

void heap_count_end_access(struct block *block) {
    if (block->next < WATCHED_ACCESSES && ++block->next < WATCHED_ACCESSES)
        heap_watch_end(block); // a long write has cleared the mark
    else
        heap_unwatch_end(block);
}

// Guards grow with the block, so that the element just outside an array still lies nearest to it.
static size_t guard_size(size_t size, size_t limit) { return smaller(round_up(larger(size / 2, 1), 16), limit); }

static struct block *place(const struct request *request, struct range *slot) {
    size_t size = request->size, before = guard_size(size, 64);
    struct block *block;
    uintptr_t start;
    if (LIKELY(request->fence == FENCE_NONE)) {
        block = slot_take(before + (request->alignment - 16) + size + guard_size(size, 256), slot);
        start = round_up(slot->start + before, request->alignment);
    } else {
        block = slot_take_fenced(size + request->alignment, slot);
        start = request->fence == FENCE_START ? round_up(slot->start, request->alignment)
                : request->fence == FENCE_END ? slot->end - size
                                              : round_down(slot->end - size, request->alignment);
    }
    if (!block) return NULL;
    *block = (struct block){.start = start,
                            .size = size,
                            .state = BLOCK_LIVE,
                            .fenced = request->fence != FENCE_NONE,
                            .stack = request->stack,
                            .serial = ++heap.serial};
    return block;
}

static void count_allocation(const struct block *block) {
    heap.live_user_blocks++;
    heap.allocations++;
    heap.bytes += block->size;
}

struct block *heap_allocate(const struct request *request) {
    if (request->size > LARGEST_BLOCK || request->alignment > LARGEST_BLOCK) return NULL;
    struct range slot = {0};
    heap_lock();
    struct block *block = place(request, &slot);
    if (block) {
        // Libraries' own blocks get no dirty fill: a change of fill must only affect the user's.
        fill_block(block, request->zeroed || !request->stack ? 0 : heap_settings.fill);
        if (block->size > FILLED_BYTES && request->zeroed) drop_pages(block->start + FILLED_BYTES, block_end(block));
        write_guards(block);
        uintptr_t first = round_down(block->start, GRANULE);
        shadow_fill(slot.start, first - slot.start, SHADOW_HEAP);
        bool unwritten = heap_settings.track_unwritten && request->stack && !request->zeroed && first == block->start;
        write_shadow(block, first, slot.end, unwritten);
        heap_watch_end(block);
        if (request->stack) count_allocation(block_in_hand = block);
    }
    heap_unlock();
    return block;
}

bool heap_grow_in_place(struct block *block, size_t size) {
    if (block->fenced || size < block->size || size > LARGEST_BLOCK) return false;
    if (block->start + size + guard_size(size, 256) > slot_of(block).end) return false;
    heap_lock();
    uintptr_t old_end = block_end(block);
    size_t filled = smaller(size, larger(block->size, FILLED_BYTES)) - block->size;
    heap.bytes += size - block->size;
    block->size = size;
    fill_bytes((void *)old_end, heap_settings.fill, filled);
    write_guards(block);
    uintptr_t last = round_down(old_end, GRANULE);
    uint8_t last_mark = *shadow_of(last);
    write_shadow(block, last, round_up(block_end(block), GRANULE) + 256, heap_settings.track_unwritten && filled);
    if (last_mark < GRANULE && *shadow_of(last) >= GRANULE) *shadow_of(last) = last_mark;
    heap_unlock();
    return true;
}

void heap_adopt(struct block *block, uint32_t stack) {
    heap_lock();
    if (!block->stack) count_allocation(block);
    block->stack = stack;
    block->returns = 0;
    heap_unlock();
}

ALWAYS_INLINE size_t weight_of(const struct block *block) { return smaller(block->size + 64, QUARANTINE_WEIGHT_LIMIT); }

ALWAYS_INLINE void hold_back(struct block *block) {
    uint32_t index = block_index(block);
    block->next = 0;
    if (quarantine.newest)
        block_at(quarantine.newest)->next = index;
    else
        quarantine.oldest = index;
    quarantine.newest = index;
    quarantine.weight += weight_of(block);
    while (quarantine.weight > heap_settings.quarantine_bytes && quarantine.oldest != index) {
        struct block *oldest = block_at(quarantine.oldest);
        quarantine.oldest = oldest->next;
        quarantine.weight -= weight_of(oldest);
        slot_give_back(oldest);
    }
}

static void protect_freed(const struct block *block) {
    uintptr_t start = round_down(block->start, page_size), size = round_up(block_end(block), page_size) - start;
    SYS(mmap, start, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1);
}

bool heap_release(struct block *block, uint32_t stack) {
    if (UNLIKELY(has_pools)) pools_forget(block->start, block->size);
    heap_lock();
    bool was_live = block->state == BLOCK_LIVE;
    if (LIKELY(was_live)) {
        block->state = BLOCK_FREED;
        block->free_stack = stack;
        if (block->stack) {
            heap.live_user_blocks--;
            heap.frees += block->serial > heap.serial_at_fork; // the others are the parent's to count
        }
        shadow_fill(block->start, smaller(block->size + GRANULE - 1, SHADOWED_BYTES), SHADOW_HEAP);
        if (UNLIKELY(block->fenced))
            protect_freed(block);
        else {
            if (UNLIKELY(block->size > FILLED_BYTES)) drop_pages(block->start + FILLED_BYTES, block_end(block));
            fill_block(block, FREED_FILL);
            hold_back(block);
        }
    }
    heap_unlock();
    return was_live;
}
