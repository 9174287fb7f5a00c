// Marks every granule that has a byte of a pool block that is unwritten, released or in a redzone, and judges the
// accesses that those marks send here. Blocks need not be aligned: the records, not the marks, have the last word.
#include "pool.h"

enum { SMALLEST_POOL = 64 };

static struct range touched_granules(struct range range) {
    return (struct range){round_down(range.start, GRANULE), round_up(range.end, GRANULE)};
}

static struct range whole_granules(struct range range) {
    return (struct range){round_up(range.start, GRANULE), round_down(range.end, GRANULE)};
}

void pool_paint(struct range granules, uint8_t mark) {
    const struct block *backing = heap_find_live(granules.start);
    if (backing) granules.end = smaller(granules.end, round_down(block_end(backing), GRANULE));
    if (granules.start >= granules.end || granules.end > address_limit) return;
    for (uint8_t *shadow = shadow_of(granules.start); shadow < shadow_of(granules.end); shadow++) {
        bool is_inside = backing || !*shadow || *shadow == SHADOW_POOL || is_poison(*shadow);
        if (is_inside && *shadow != mark && (is_poison(mark) || !is_poison(*shadow))) *shadow = mark;
    }
}

static void mark(struct range range) {
    if (range.start < range.end) pool_paint(touched_granules(range), SHADOW_POOL);
}

void pool_unmark(struct range range) {
    range = whole_granules(range);
    if (range.start >= range.end || range.end > address_limit) return;
    for (uint8_t *shadow = shadow_of(range.start); shadow < shadow_of(range.end); shadow++)
        if (*shadow == SHADOW_POOL) *shadow = 0;
}

static struct range watched_part(const struct pool_block *block) {
    return (struct range){block->start, block->start + smaller(block->size, FILLED_BYTES)};
}

static size_t watched_granules(const struct pool_block *block) {
    struct range granules = touched_granules(watched_part(block));
    return (granules.end - granules.start) / GRANULE;
}

static uint8_t *bits_of(const struct pool_block *block, uintptr_t address) {
    return &block->unwritten[address / GRANULE - block->start / GRANULE];
}

// The bytes lie in one granule.
static uint8_t mask_of(uintptr_t start, size_t size) { return (uint8_t)(((1u << size) - 1) << start % GRANULE); }

static void mark_written(struct pool_block *block, struct range range) {
    struct range watched = watched_part(block),
                 own = whole_granules((struct range){block->start, pool_block_end(block)});
    range = (struct range){larger(range.start, watched.start), smaller(range.end, watched.end)};
    if (!block->unwritten) return;
    for (uintptr_t at = range.start, next; at < range.end; at = next) {
        next = smaller(round_up(at + 1, GRANULE), range.end);
        uint8_t *bits = bits_of(block, at);
        *bits &= (uint8_t)~mask_of(at, next - at);
        if (!*bits && own.start <= at && at < own.end && *shadow_of(at) == SHADOW_POOL) *shadow_of(at) = 0;
    }
}

void pool_mark_all_written(struct pool_block *block) {
    if (block->unwritten) pool_unmark(watched_part(block));
    pool_bits_free(block, watched_granules(block));
}

void pool_mark_new(struct pool_block *block, size_t written) {
    if (!pool_block_is_watched(block)) return;
    struct range watched = watched_part(block), fresh = {smaller(block->start + written, watched.end), watched.end};
    // The heap's own marks on a chunk that holds the pool have no say within a block.
    struct range own = whole_granules((struct range){block->start, pool_block_end(block)});
    if (in_heap(block->start)) pool_paint(own, 0);
    mark((struct range){block->extent.start, block->start});
    if (block->size || redzone_bytes(block)) mark((struct range){pool_block_end(block), block->extent.end});
    size_t count = watched_granules(block);
    if (fresh.start == fresh.end || !(block->unwritten = pool_bits_new(block, count))) return;
    fill_bytes(block->unwritten, 0xff, count);
    mark(watched);
    mark_written(block, (struct range){watched.start, fresh.start});
    if (job.flags & JOB_DIRTY_POOLS) fill_bytes((void *)fresh.start, heap_settings.fill, fresh.end - fresh.start);
}

void pool_mark_released(struct pool_block *block) {
    pool_bits_free(block, watched_granules(block));
    if (block->size) mark(block->extent);
}

void pool_describe(const struct pool_block *block, uintptr_t address, struct fault_event *fault) {
    fault->region = REGION_POOL;
    fault->size = block->size;
    fault->offset = (int64_t)(address - block->start);
    fault->block_stack = block->stack;
    fault->free_stack = block->free_stack;
    fault->kind = is_released(block) ? FAULT_USE_AFTER_FREE : fault->offset < 0 ? FAULT_UNDERRUN : FAULT_OVERRUN;
}

// Clearing or saving a whole pool at once is not the misuse of a block.
static bool is_misuse(const struct pool_block *block, struct range range, struct fault_event *fault) {
    if (!within(block->extent, range.start)) return false;
    if (range.start == block->extent.start && range.end > larger(block->extent.end, range.start + SMALLEST_POOL - 1))
        return false;
    bool has_redzones = redzone_bytes(block), overruns = range.end > pool_block_end(block);
    if (is_released(block) ? !block->size : !has_redzones || (range.start >= block->start && !overruns)) return false;
    bool starts_inside = !is_released(block) && range.start >= block->start;
    pool_describe(block, starts_inside ? larger(range.start, pool_block_end(block)) : range.start, fault);
    return true;
}

static struct pool_block *first_watched(struct range range) {
    struct pool_block *block = range.start < range.end ? pool_block_first(range) : NULL;
    return block && pool_block_is_watched(block) ? block : NULL;
}

static struct tracked tracked_of(const struct pool_block *block) {
    return (struct tracked){block->start, block->size, block->stack, block->unwritten};
}

bool pool_tracked(uintptr_t address, struct tracked *tracked) {
    if (!pools_try_lock()) return false;
    const struct pool_block *block = first_watched((struct range){address, address + 1});
    bool is_tracked = block && block->unwritten && address - block->start < block->size;
    if (is_tracked) *tracked = tracked_of(block);
    pools_unlock();
    return is_tracked;
}

void pool_unwrite(uintptr_t start, size_t size) {
    if (!pools_try_lock()) return;
    struct pool_block *block = first_watched((struct range){start, start + 1});
    if (block && block->unwritten && within(watched_part(block), start)) {
        *bits_of(block, start) |= mask_of(start, size);
        mark((struct range){start, start + 1});
    }
    pools_unlock();
}

bool pool_judge(uintptr_t start, size_t size, enum access access, struct frame *caller, struct fault_event *fault) {
    if (!pools_try_lock()) return false;
    struct range range = {start, start + smaller(size, address_limit)};
    struct pool_block *block = first_watched(range);
    bool is_judged = block && !is_in_pool_code(caller), is_bad = is_judged && is_misuse(block, range, fault);
    struct tracked read = is_judged && !is_bad && access == ACCESS_READ ? tracked_of(block) : (struct tracked){0};
    for (; block && !is_bad && access == ACCESS_WRITE;
         block = first_watched((struct range){block->extent.end, range.end})) {
        mark_written(block, range);
        if (is_released(block)) block->overwritten_in = last_overwriter = allocation_under_way;
    }
    pools_unlock();
    if (read.pool_bits && start >= read.start) unwritten_read(&read, start, size, caller);
    return is_bad;
}
