// Finds the blocks that nothing points to, and names one block for each lost structure.
#include "access.h"
#include "roots.h"
#include "wrap.h"
#include <string.h>

struct structure {
    uint32_t block, serial;
    uint64_t bytes, blocks;
};

static struct {
    uint32_t pending; // the work list's first block
    size_t unreached; // of the user's blocks
    enum mark mark;
    bool at_any_offset; // as in packed structures
    struct structure *current, *items;
    size_t count;
} search;

void leaks_start(void) { search.items = scratch_reserve(MAX_BLOCKS * sizeof *search.items); }

static void take(struct block *block) {
    block->mark = search.mark;
    block->next = search.pending;
    search.pending = block_index(block);
    if (!block->stack) return;
    search.unreached--;
    if (!search.current) return;
    search.current->bytes += block->size;
    search.current->blocks++;
}

// An older structure that turns out to hang from the current one becomes part of it.
static void absorb(struct block *leader) {
    struct structure *absorbed = &search.items[leader->frame];
    if (absorbed == search.current) return;
    leader->mark = MARK_HANGS;
    search.current->bytes += absorbed->bytes;
    search.current->blocks += absorbed->blocks;
    absorbed->blocks = 0;
}

ALWAYS_INLINE void consider(uintptr_t word, void (*found)(struct block *)) {
    struct block *block = heap_find_live(word);
    if (!block) return;
    if (block->mark == MARK_NONE)
        found(block);
    else if (block->mark == MARK_LEADS)
        absorb(block);
}

ALWAYS_INLINE uintptr_t word_at(uintptr_t address) {
    uintptr_t word;
    __builtin_memcpy(&word, (const void *)address, sizeof word);
    return word;
}

ALWAYS_INLINE void scan_words(struct range range, void (*found)(struct block *)) {
    const uintptr_t base = (uintptr_t)heap.arena.base, used = heap.arena.used;
    for (uintptr_t at = round_up(range.start, sizeof at); at + sizeof at <= range.end; at += sizeof at)
        if (UNLIKELY(word_at(at) - base < used)) consider(word_at(at), found);
}

// memchr finds the places that have the top byte of an address in the heap.
static void scan_bytes(struct range range, void (*found)(struct block *)) {
    if (range.end - range.start < sizeof(void *)) return;
    uintptr_t lowest = (uintptr_t)heap.arena.base, highest = lowest + heap.arena.used;
    size_t top = (size_t)(63 - __builtin_clzl(highest)) / 8;
    const char *start = (const char *)range.start + top, *end = (const char *)range.end - sizeof(void *) + top + 1;
    for (uintptr_t value = lowest >> top * 8; value <= highest >> top * 8; value++)
        for (const char *at = start; (at = LIBC(memchr)(at, (int)value, (size_t)(end - at))); at++)
            consider(word_at((uintptr_t)at - top), found);
}

ALWAYS_INLINE void scan(struct range range, void (*found)(struct block *)) {
    if (search.at_any_offset)
        scan_bytes(range, found);
    else
        scan_words(range, found);
}

static void scan_inside_block(struct range range) { scan(range, take); }

static void follow_pending(void) {
    while (search.pending) {
        const struct block *block = block_at(search.pending);
        search.pending = block->next;
        each_touched_part((struct range){block->start, block_end(block)}, scan_inside_block);
    }
}

static struct structure *begin_structure(struct block *block) {
    search.current = &search.items[search.count++];
    *search.current = (struct structure){.block = block_index(block)};
    return search.current;
}

static void take_from_root(struct block *block) {
    search.current = NULL;
    if (UNLIKELY(block->is_root)) {
        block->mark = search.mark;
        return scan_words((struct range){block->start, block_end(block)}, take_from_root);
    }
    if (block->stack) begin_structure(block);
    take(block);
    follow_pending();
}

static void scan_root(struct range range) {
    if (search.unreached) scan(range, take_from_root);
}

static void mark_reachable(uintptr_t live_stack_start) {
    search.mark = MARK_REACHED;
    roots_visit(live_stack_start, scan_root);
    // What a library keeps for itself may be reachable in ways that cannot be seen, so it is a root too.
    for (struct block *block = block_at(1); block < block_at(block_count()) && search.unreached; block++)
        if (block->state == BLOCK_LIVE && !block->stack && !block->mark) take_from_root(block);
    if (!search.unreached) return;
    search.at_any_offset = true;
    roots_visit(live_stack_start, scan_root);
    for (struct block *block = block_at(1); block < block_at(block_count()) && search.unreached; block++)
        if (block->state == BLOCK_LIVE && block->stack && block->mark)
            each_touched_part((struct range){block->start, block_end(block)}, scan_root);
    search.at_any_offset = false;
}

static void sift_down(struct structure *items, size_t at, size_t count) {
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && items[child + 1].serial > items[child].serial) child++;
        if (items[at].serial >= items[child].serial) return;
        struct structure parent = items[at];
        items[at] = items[child];
        items[child] = parent;
    }
}

// A heap sort, since qsort would allocate.
static void sort_by_age(struct structure *items, size_t count) {
    size_t ordered = 1;
    while (ordered < count && items[ordered - 1].serial < items[ordered].serial) ordered++;
    if (ordered >= count) return;
    for (size_t at = count / 2; at-- > 0;) sift_down(items, at, count);
    while (count-- > 1) {
        struct structure newest = items[0];
        items[0] = items[count];
        items[count] = newest;
        sift_down(items, 0, count);
    }
}

// Oldest first, so that of blocks that point to each other, such as a list's head and its nodes, the oldest leads.
static void group_lost(void) {
    search.count = 0;
    for (struct block *block = block_at(1); block < block_at(block_count()); block++)
        if (block->state == BLOCK_LIVE && block->stack && !block->mark) begin_structure(block)->serial = block->serial;
    sort_by_age(search.items, search.count);
    search.mark = MARK_HANGS;
    for (size_t i = 0; i < search.count; i++) {
        struct block *block = block_at(search.items[i].block);
        if (block->mark) continue;
        search.current = &search.items[i];
        take(block);
        block->mark = MARK_LEADS;
        block->frame = (uint32_t)i;
        follow_pending();
    }
}

// Sums the structures by where they were obtained.
static void report_structures(enum fault_kind kind) {
    enum { BUCKETS = 64 };
    uint32_t heads[BUCKETS] = {0};
    for (size_t i = 0; i < search.count; i++) {
        struct structure *structure = &search.items[i], *sum = NULL;
        const struct block *block = block_at(structure->block);
        if (!structure->blocks) continue;
        uint32_t *head = &heads[mix(block->stack, block->returns) % BUCKETS];
        for (uint32_t link = *head; link && !sum; link = search.items[link - 1].serial) {
            const struct block *other = block_at(search.items[link - 1].block);
            if (other->stack == block->stack && other->returns == block->returns) sum = &search.items[link - 1];
        }
        if (sum) {
            sum->bytes += structure->bytes;
            sum->blocks += structure->blocks;
            structure->blocks = 0;
        } else {
            structure->serial = *head; // no longer needed as an age
            *head = (uint32_t)i + 1;
        }
    }
    for (const struct structure *sum = search.items; sum < search.items + search.count; sum++) {
        if (!sum->blocks) continue;
        const struct block *block = block_at(sum->block);
        report(&(struct fault_event){.kind = kind,
                                     .region = REGION_HEAP,
                                     .size = sum->bytes,
                                     .count = sum->blocks,
                                     .block_stack = block->stack,
                                     .returns = block->returns});
    }
}

static bool search_heap(uintptr_t live_stack_start) {
    for (const struct block *block = block_at(1); block < block_at(block_count()); block++)
        if (block->state == BLOCK_LIVE && UNLIKELY(heap_damage(block))) access_check_guards(block, NULL);
    if (!roots_gather()) return false;
    search.unreached = heap.live_user_blocks;
    mark_reachable(live_stack_start);
    report_structures(FAULT_UNFREED);
    if (!search.unreached) return true;
    group_lost();
    report_structures(FAULT_LEAK);
    return true;
}

static void tell_unsearched(void) {
    if (engaged) report_regardless(&(struct fault_event){.kind = FAULT_UNSEARCHED}, NEWS_OF_A_FAULT);
}

void leaks_check(uintptr_t live_stack_start) {
    if (!heap.live_user_blocks) return;
    // A signal handler may be exiting from within malloc; then the heap is in no state to be searched.
    int tries = 0;
    while (!heap_try_lock())
        if (++tries > 1000)
            return tell_unsearched();
        else
            pause_ms(1);
    if (!freeze_others() || !search_heap(live_stack_start)) tell_unsearched();
    heap_unlock();
    freeze_end();
}
