// Blocks that the program carves out of its own memory. They are known from records and shadow marks alone, so the
// pool's bytes stay as the program left them. docs/pools.md has the rules.
#pragma once
#include "access.h"
#pragma GCC visibility push(hidden)

enum pool_state {
    POOL_LIVE,
    POOL_RELEASED,
    POOL_RESET,
    POOL_STACK_VARIABLE, // no block: a local that holds blocks, and ends with an anchor in the shadow
};

struct pool_block {
    struct range extent; // what the pool gave out, with any redzones
    uintptr_t start;     // what the program got
    size_t size;
    uintptr_t pool, allocator, releaser;
    uint32_t stack, free_stack;
    uint32_t empty_twins;    // live blocks of size 0 at the same address
    uint32_t made_in;        // the serial number of the outermost allocation
    uint32_t overwritten_in; // once released: the last allocation that wrote into it
    enum pool_state state;
    uint8_t *unwritten; // a bit for each byte, a byte for each granule; NULL if all are written
    uint8_t few_unwritten[8];
    // Blocks that lie side by side form a tree by address. A block that is itself a pool has a tree of its own.
    struct pool_block *lower, *higher, *inner, *outer;
    struct pool_block *next, **link_to_this; // in the list of its pool, or of the released
};

ALWAYS_INLINE uintptr_t pool_block_end(const struct pool_block *block) { return block->start + block->size; }
ALWAYS_INLINE size_t redzone_bytes(const struct pool_block *block) {
    size_t extent = block->extent.end - block->extent.start;
    return extent > 1 ? extent - block->size : 0; // an empty block is recorded as one byte
}
ALWAYS_INLINE bool is_released(const struct pool_block *block) {
    return block->state == POOL_RELEASED || block->state == POOL_RESET;
}

// pool_tree.c; the caller holds the lock
// False in a signal handler that has interrupted the holder.
bool pools_try_lock(void);
// A copy of the pattern, or NULL if there is no room.
struct pool_block *pool_record_new(const struct pool_block *pattern);
void pool_record_free(struct pool_block *block);
// The list that a pool's live blocks share with a few others. There is none before the first record.
struct pool_block **pool_list(uintptr_t pool);
uint8_t *pool_bits_new(struct pool_block *block, size_t count);
void pool_bits_free(struct pool_block *block, size_t count);
// The lowest block of the tree that overlaps the range.
struct pool_block *pool_tree_first(struct pool_block *tree, struct range range);
void pool_tree_insert(struct pool_block **tree, struct pool_block *block);
void pool_tree_remove(struct pool_block **tree, const struct pool_block *block);

// pool_blocks.c; the caller holds the lock
// The innermost block that holds the lowest address of the range that any does.
struct pool_block *pool_block_first(struct range range);
// Records the block, and forgets the ones that were in its place.
struct pool_block *pool_block_add(const struct pool_block *pattern);
void pool_block_release(struct pool_block *block, enum pool_state state, uint32_t stack);
void pool_blocks_reset(uintptr_t pool, uint32_t stack);
void pool_blocks_forget_released(void);
// What an allocation has written just before its block is a header, and no longer part of a released block.
void pool_blocks_forget_header(uintptr_t start, uint32_t allocation);
// False once the local that held the block may be gone.
bool pool_block_is_watched(const struct pool_block *block);

// pool_marks.c; the caller holds the lock
// Leaves alone whatever lies outside the heap block or variable, so that a pool cannot hide its own overrun.
void pool_paint(struct range granules, uint8_t mark);
void pool_mark_new(struct pool_block *block, size_t written);
void pool_mark_released(struct pool_block *block);
void pool_mark_all_written(struct pool_block *block);
void pool_unmark(struct range range);
void pool_describe(const struct pool_block *block, uintptr_t address, struct fault_event *fault);

// pool_calls.c
bool is_in_pool_code(const struct frame *caller);
extern PER_THREAD uint32_t allocation_under_way; // a serial number, or 0
extern PER_THREAD uint32_t last_overwriter;      // the last one that wrote into a released block

// poison.c; the caller holds the lock
void poison_forget(struct range range);

#pragma GCC visibility pop
