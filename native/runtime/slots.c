// Carves the arena into spans of equal slots, and keeps the free ones by size class.
#include "heap.h"
#include "run.h"
#include "shadow.h"
#include <sys/mman.h>

#define ARENA_BYTES ((size_t)128 << 30)
#define LARGEST_SLOT ((size_t)32 << 30)
enum { CLASS_COUNT = 128, SHARED_SPAN_BYTES = 16384, ROLLBACK_ARENA_BYTES = 16 << 20 };

static uint32_t free_lists[CLASS_COUNT];

// Steps of 16 bytes up to 256, then four steps for each power of two.
static unsigned class_of(size_t size) {
    if (size <= 256) return (unsigned)(size + 15) / 16;
    unsigned power = 63 - (unsigned)__builtin_clzl(size - 1);
    return 17 + (power - 8) * 4 + (unsigned)((size - 1) >> (power - 2) & 3);
}

static size_t slot_size(unsigned size_class) {
    if (size_class <= 16) return (size_t)size_class * 16;
    return (size_t)(5 + (size_class - 17) % 4) << ((size_class - 17) / 4 + 6);
}

void slots_start(void) {
    zone_open(&heap.arena, ARENA_BYTES);
    zone_open(&heap.pages, ARENA_BYTES / HEAP_PAGE * sizeof(struct page));
    zone_open(&heap.blocks, MAX_BLOCKS * sizeof(struct block));
    zone_take(&heap.blocks, sizeof(struct block)); // index 0 ends a list
}

static struct block *add_span(size_t bytes, unsigned size_class, size_t slots) {
    if (heap.arena.used + bytes > ROLLBACK_ARENA_BYTES) rollback_give_up();
    if (bytes > heap.arena.capacity - heap.arena.used) return NULL;
    struct block *blocks = zone_take(&heap.blocks, slots * sizeof *blocks);
    if (!blocks) return NULL;
    size_t size = slots > 1 ? slot_size(size_class) : 0;
    struct page page = {.span_page = (uint32_t)(heap.arena.used / HEAP_PAGE),
                        .first_block = block_index(blocks),
                        .reciprocal = size ? (uint32_t)(UINT32_MAX / size + 1) : 0,
                        .last_slot = (uint16_t)(slots - 1),
                        .size_class = (uint16_t)size_class};
    struct page *pages = zone_take(&heap.pages, bytes / HEAP_PAGE * sizeof page);
    for (size_t i = 0; i < bytes / HEAP_PAGE; i++) pages[i] = page;
    uintptr_t start = (uintptr_t)heap.arena.base + heap.arena.used;
    for (size_t i = 0; i < slots; i++)
        blocks[i] = (struct block){.start = start + i * size, .next = i + 1 < slots ? block_index(blocks + i + 1) : 0};
    if (size) shadow_fill(start, bytes, SHADOW_HEAP);
    // Last, because other threads look addresses up without the lock.
    atomic_thread_fence(memory_order_release);
    zone_take(&heap.arena, bytes);
    return blocks;
}

struct range slot_of(const struct block *block) {
    const struct page *page = page_of(block->start);
    size_t size = slot_size(page->size_class);
    uintptr_t span = (uintptr_t)heap.arena.base + (size_t)page->span_page * HEAP_PAGE;
    uintptr_t start = span + (block_index(block) - page->first_block) * size;
    return (struct range){start, start + size};
}

struct block *slot_take(size_t size, struct range *slot) {
    if (size > LARGEST_SLOT) return NULL;
    unsigned size_class = class_of(size);
    struct block *block = block_at(free_lists[size_class]);
    if (UNLIKELY(!free_lists[size_class])) {
        size = slot_size(size_class);
        size_t bytes = size <= 256 ? HEAP_PAGE : size <= HEAP_PAGE ? SHARED_SPAN_BYTES : round_up(size, HEAP_PAGE);
        block = add_span(bytes, size_class, bytes / size);
        if (!block) return NULL;
    }
    free_lists[size_class] = block->next;
    *slot = slot_of(block);
    return block;
}

// Whole pages between two protected ones. Such a slot is never used again.
struct block *slot_take_fenced(size_t size, struct range *slot) {
    if (size > LARGEST_SLOT) return NULL;
    rollback_disable();
    uintptr_t span = (uintptr_t)heap.arena.base + heap.arena.used, start = round_up(span, page_size) + page_size;
    *slot = (struct range){start, start + round_up(size, page_size)};
    struct block *block = add_span(slot->end + page_size - span, 0, 1);
    if (!block) return NULL;
    SYS(mprotect, start - page_size, page_size, PROT_NONE);
    SYS(mprotect, slot->end, page_size, PROT_NONE);
    shadow_fill(start - page_size, page_size, SHADOW_HEAP);
    shadow_fill(slot->end, page_size, SHADOW_HEAP);
    return block;
}

void slot_give_back(struct block *block) {
    unsigned size_class = page_of(block->start)->size_class;
    block->next = free_lists[size_class];
    free_lists[size_class] = block_index(block);
}
