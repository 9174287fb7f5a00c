// The guard heap. Blocks lie in slots between guard bytes; their records are kept apart, out of the program's reach.
#pragma once
#include "zone.h"
#pragma GCC visibility push(hidden)

enum {
    GUARD_BYTES = 16,
    GUARD_BEFORE = 0xaa,
    GUARD_AFTER = 0xbb,
    FREED_FILL = 0xfe,
    FILLED_BYTES = 1 << 20, // of a larger block only this much is filled, and watched for unwritten reads
    HEAP_PAGE = 4096,
    MAX_BLOCKS = 1 << 28,
};

enum block_state { BLOCK_UNUSED, BLOCK_LIVE, BLOCK_FREED };
enum mark { MARK_NONE, MARK_REACHED, MARK_HANGS, MARK_LEADS };

struct block {
    uintptr_t start;
    uint64_t size : 40;
    uint64_t returns : 8;   // see returns.c
    uint64_t regrowths : 8; // how often realloc has grown it
    uint8_t state : 2;
    uint8_t fenced : 1;
    uint8_t is_root : 1; // the runtime's own, which holds a pointer of the user's for a while
    uint8_t mark : 2;    // the leak search's
    uint32_t stack;      // 0 if a library allocated it for itself
    union {
        uint32_t frame;      // while live: the call that holds it, see returns.c
        uint32_t free_stack; // once freed
    };
    uint32_t serial;
    uint32_t next; // in the quarantine, a free list or the leak search's work list; else see heap_count_end_access
};

// Each page belongs to a span of equal slots.
struct page {
    uint32_t span_page, first_block;
    uint32_t reciprocal; // of the slot size; 0 in a span of one slot
    uint16_t last_slot, size_class;
};

struct heap {
    struct zone arena, pages, blocks;
    uint32_t serial, serial_at_fork;
    size_t live_user_blocks;
    uint64_t allocations, frees, bytes; // the user's
};
extern struct heap heap;

ALWAYS_INLINE bool in_heap(uintptr_t address) { return address - (uintptr_t)heap.arena.base < heap.arena.used; }
ALWAYS_INLINE struct block *block_at(uint32_t index) { return (struct block *)heap.blocks.base + index; }
ALWAYS_INLINE uint32_t block_index(const struct block *block) { return (uint32_t)(block - block_at(0)); }
ALWAYS_INLINE uint32_t block_count(void) { return (uint32_t)(heap.blocks.used / sizeof(struct block)); }
ALWAYS_INLINE uintptr_t block_end(const struct block *block) { return block->start + block->size; }
ALWAYS_INLINE const struct page *page_of(uintptr_t address) {
    return (struct page *)heap.pages.base + (address - (uintptr_t)heap.arena.base) / HEAP_PAGE;
}

// The block in whose slot the address lies, in whatever state, or NULL.
ALWAYS_INLINE struct block *heap_find(uintptr_t address) {
    if (!in_heap(address)) return NULL;
    const struct page *page = page_of(address);
    uint64_t offset = address - (uintptr_t)heap.arena.base - (uint64_t)page->span_page * HEAP_PAGE;
    return block_at(page->first_block + (uint32_t)smaller(offset * page->reciprocal >> 32, page->last_slot));
}

// The live block that the address points into or just past, or NULL.
ALWAYS_INLINE struct block *heap_find_live(uintptr_t address) {
    struct block *block = heap_find(address);
    return block && block->state == BLOCK_LIVE && address - block->start <= block->size ? block : NULL;
}

// slots.c; the caller holds the lock
void slots_start(void);
struct block *slot_take(size_t size, struct range *slot);
struct block *slot_take_fenced(size_t size, struct range *slot);
struct range slot_of(const struct block *block);
void slot_give_back(struct block *block);

// heap.c
// A new block of the user's that the thread knows only by its record, which the leak search would not see.
extern PER_THREAD const struct block *volatile block_in_hand;
struct request {
    size_t size, alignment;
    uint32_t stack;
    enum fence fence;
    bool zeroed;
};
struct heap_settings {
    uint8_t fill;
    bool track_unwritten;
    size_t quarantine_bytes;
};
extern struct heap_settings heap_settings;

void heap_lock(void);
bool heap_try_lock(void);
void heap_unlock(void);
struct block *heap_allocate(const struct request *request);
// False if the block was not live.
bool heap_release(struct block *block, uint32_t stack);
// The compiler looks only at an access's first granule, so an unaligned one can run past a block's end unseen. The run
// against guard pages marks the last whole granule, at the price of not seeing that granule's unwritten bytes.
void heap_watch_end(const struct block *block);
void heap_unwatch_end(const struct block *block);
// Each wide access to that granule is slow, so the watch ends after a few.
void heap_count_end_access(struct block *block);
bool heap_grow_in_place(struct block *block, size_t size);
// Makes a block that libc allocated the user's.
void heap_adopt(struct block *block, uint32_t stack);
// The first guard byte that has changed, or 0.
uintptr_t heap_damage(const struct block *block);

#pragma GCC visibility pop
