// Storage for the records of pool blocks, and the trees that order them: treaps, whose priorities are hashes.
#include "pool.h"

#define RECORD_BYTES ((size_t)4 << 30)
enum { SIZE_CLASSES = 32, POOL_LISTS = 1024, SPINS = 200 };

bool has_pools;
static struct zone storage;
static void *unused[SIZE_CLASSES + 1]; // the last list holds records
static _Atomic bool locked;
static PER_THREAD volatile bool is_holder;

bool pools_try_lock(void) {
    if (is_holder) return false;
    is_holder = true;
    if (is_single_threaded()) return true;
    for (unsigned tries = 0; atomic_exchange_explicit(&locked, true, memory_order_acquire); tries++)
        if (tries > SPINS) SYS(sched_yield);
    return true;
}

void pools_lock(void) { pools_try_lock(); }

void pools_unlock(void) {
    atomic_store_explicit(&locked, false, memory_order_release);
    is_holder = false;
}

static void *take(unsigned list, size_t size) {
    void **memory = unused[list];
    if (memory) {
        unused[list] = *memory;
        return memory;
    }
    if (!storage.base) {
        heap_lock();
        zone_open(&storage, RECORD_BYTES);
        heap_unlock();
        fill_bytes(zone_take(&storage, POOL_LISTS * sizeof memory), 0, POOL_LISTS * sizeof memory);
        has_pools = true;
    }
    memory = zone_take(&storage, size);
    if (!memory) channel->overflowed = true;
    return memory;
}

struct pool_block **pool_list(uintptr_t pool) {
    return (struct pool_block **)storage.base + mix(0, pool) % POOL_LISTS;
}

static void give_back(unsigned list, void *memory) {
    *(void **)memory = unused[list];
    unused[list] = memory;
}

struct pool_block *pool_record_new(const struct pool_block *pattern) {
    struct pool_block *block = take(SIZE_CLASSES, sizeof *block);
    if (block) *block = *pattern;
    return block;
}

void pool_record_free(struct pool_block *block) { give_back(SIZE_CLASSES, block); }

static unsigned class_of(size_t count) { return 64 - (unsigned)__builtin_clzl(count - 1); }

uint8_t *pool_bits_new(struct pool_block *block, size_t count) {
    if (count <= sizeof block->few_unwritten) return block->few_unwritten;
    return take(class_of(count), (size_t)1 << class_of(count));
}

void pool_bits_free(struct pool_block *block, size_t count) {
    if (block->unwritten && block->unwritten != block->few_unwritten) give_back(class_of(count), block->unwritten);
    block->unwritten = NULL;
}

struct pool_block *pool_tree_first(struct pool_block *tree, struct range range) {
    struct pool_block *first = NULL;
    while (tree && !within(tree->extent, range.start)) {
        if (tree->extent.start > range.start) first = tree;
        tree = tree->extent.start > range.start ? tree->lower : tree->higher;
    }
    if (tree) first = tree;
    return first && first->extent.start < range.end ? first : NULL;
}

static uint64_t priority(const struct pool_block *block) { return mix(0, (uintptr_t)block); }

static struct pool_block **step_towards(struct pool_block *from, const struct pool_block *block) {
    return block->extent.start < from->extent.start ? &from->lower : &from->higher;
}

void pool_tree_insert(struct pool_block **tree, struct pool_block *block) {
    while (*tree && priority(*tree) > priority(block)) tree = step_towards(*tree, block);
    struct pool_block *rest = *tree, **lower = &block->lower, **higher = &block->higher;
    while (rest) {
        if (rest->extent.start < block->extent.start) {
            *lower = rest;
            rest = *(lower = &rest->higher);
        } else {
            *higher = rest;
            rest = *(higher = &rest->lower);
        }
    }
    *lower = *higher = NULL;
    *tree = block;
}

void pool_tree_remove(struct pool_block **tree, const struct pool_block *block) {
    while (*tree != block) tree = step_towards(*tree, block);
    struct pool_block *lower = block->lower, *higher = block->higher;
    while (lower && higher) {
        if (priority(lower) > priority(higher)) {
            *tree = lower;
            lower = *(tree = &lower->higher);
        } else {
            *tree = higher;
            higher = *(tree = &higher->lower);
        }
    }
    *tree = lower ? lower : higher;
}
