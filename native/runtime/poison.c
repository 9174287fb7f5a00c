// ASAN_POISON_MEMORY_REGION and its relatives. The marks decide what is bad. Records of what was unpoisoned only tell
// a use after release from an overrun, and say where the block came from.
#include "pool.h"
#include "wrap.h"

enum { NEIGHBOURHOOD = 256 };

bool has_user_poison;
static struct pool_block *regions;

// How many leading bytes of the granule are not poisoned.
static unsigned clear_prefix(uintptr_t granule) {
    uint8_t mark = *shadow_of(granule);
    return !is_poison(mark) ? GRANULE : mark == SHADOW_USER_POISON ? 0 : mark - SHADOW_POISONED_TAIL;
}

static void set_clear_prefix(uintptr_t granule, unsigned prefix) {
    pool_paint((struct range){granule, granule + GRANULE}, prefix ? SHADOW_POISONED_TAIL + prefix : SHADOW_USER_POISON);
}

static uintptr_t first_poisoned(uintptr_t start, size_t size) {
    uintptr_t end = start + smaller(size, address_limit);
    for (uintptr_t at = start; at < end && (at = shadow_first_marked(at, end - at)); at = round_up(at + 1, GRANULE)) {
        uintptr_t granule = round_down(at, GRANULE), first = larger(at, granule + clear_prefix(granule));
        if (first < smaller(end, granule + GRANULE)) return first;
    }
    return 0;
}

void poison_forget(struct range range) {
    for (struct pool_block *region; (region = pool_tree_first(regions, range));) {
        pool_tree_remove(&regions, region);
        pool_record_free(region);
    }
}

static const struct pool_block *nearest_live(uintptr_t address) {
    const struct pool_block *nearest = NULL, *region;
    uintptr_t least = UINTPTR_MAX;
    struct range near = {address - NEIGHBOURHOOD, address + NEIGHBOURHOOD};
    for (; near.start < near.end && (region = pool_tree_first(regions, near)); near.start = region->extent.end) {
        // Doubled, because of two equally near explanations an overrun is the likelier.
        uintptr_t distance = address < region->start ? 2 * (region->start - address) : address - region->extent.end;
        if (is_released(region) || distance >= least) continue;
        nearest = region;
        least = distance;
    }
    return nearest;
}

bool poison_judge(uintptr_t start, size_t size, struct fault_event *fault) {
    uintptr_t address = first_poisoned(start, size);
    if (!address) return false;
    fault->kind = FAULT_USE_AFTER_FREE;
    fault->region = REGION_POOL;
    if (!pools_try_lock()) return true;
    const struct pool_block *region = pool_tree_first(regions, (struct range){address, address + 1});
    if (!region) region = nearest_live(address);
    if (region) pool_describe(region, address, fault);
    pools_unlock();
    return true;
}

static bool is_usable(uintptr_t start, size_t size) {
    return engaged && size && start < address_limit && size < address_limit - start && !within(SHADOW_RANGE, start);
}

// As in AddressSanitizer, only a granule's trailing bytes can be poisoned.
WRAP(void, __asan_poison_memory_region, (uintptr_t start, size_t size)) {
    if (!is_usable(start, size)) return;
    uint32_t stack = stack_of(CALLER);
    if (!pools_try_lock()) return;
    has_user_poison = has_pools = true;
    uintptr_t end = start + size, head = round_down(start, GRANULE), tail = round_down(end, GRANULE);
    if (tail + clear_prefix(tail) <= end) tail += GRANULE;
    if (head < start && head < tail) set_clear_prefix(head, (unsigned)smaller(start - head, clear_prefix(head)));
    pool_paint((struct range){round_up(start, GRANULE), tail}, SHADOW_USER_POISON);
    for (struct pool_block *region; start < end && (region = pool_tree_first(regions, (struct range){start, end}));) {
        if (!is_released(region)) region->free_stack = stack;
        region->state = POOL_RELEASED;
        start = region->extent.end;
    }
    pools_unlock();
}

WRAP(void, __asan_unpoison_memory_region, (uintptr_t start, size_t size)) {
    if (!is_usable(start, size)) return;
    uint32_t stack = stack_of(CALLER);
    if (!pools_try_lock()) return;
    struct range range = {start, start + size};
    uintptr_t tail = round_down(range.end, GRANULE);
    for (uintptr_t granule = round_down(start, GRANULE); granule < tail; granule += GRANULE)
        if (is_poison(*shadow_of(granule))) *shadow_of(granule) = 0;
    if (tail + clear_prefix(tail) < range.end) set_clear_prefix(tail, (unsigned)(range.end - tail));
    poison_forget(range);
    struct pool_block *region =
        pool_record_new(&(struct pool_block){.extent = range, .start = start, .size = size, .stack = stack});
    if (region) pool_tree_insert(&regions, region);
    pools_unlock();
}

WRAP(int, __asan_address_is_poisoned, (uintptr_t address)) {
    if (first_poisoned(address, 1)) return true;
    if (in_heap(address)) return !heap_find_live(address) || !heap_find_live(address + 1);
    return first_outside_variables(address, 1) != 0;
}

WRAP(uintptr_t, __asan_region_is_poisoned, (uintptr_t start, size_t size)) {
    for (uintptr_t address = start; address < start + size; address++)
        if (wrap___asan_address_is_poisoned(address)) return address;
    return 0;
}
