#include "holders.h"
#include "access.h"
#include "driver.h"
#include "roots.h"
#include "wrap.h"
#include <link.h>
#include <pthread.h>

enum area { AREA_GLOBALS = 1, AREA_THREAD, AREA_HEAP };
enum { AREA_SHIFT = 30, MAX_SEGMENTS = 4, MAX_STASHES = 8, THREAD_KEYS = 32 };

static struct {
    uintptr_t bias;
    struct range segments[MAX_SEGMENTS], thread_storage;
    size_t segment_count;
} program;

static struct {
    uint32_t pending; // the work list's first block
    uint32_t root;    // the word from which the blocks in that list were reached
    unsigned stashes;
    bool is_for_stashes;
    const struct block *freed;
} search;

// The program comes first.
static int read_program(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)size, (void)unused;
    program.bias = info->dlpi_addr;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
        uintptr_t start = part->p_type == PT_TLS ? (uintptr_t)info->dlpi_tls_data : info->dlpi_addr + part->p_vaddr;
        struct range range = {start, start + part->p_memsz};
        if (part->p_type == PT_TLS && start) program.thread_storage = range;
        if (part->p_type == PT_LOAD && part->p_flags & PF_W && program.segment_count < MAX_SEGMENTS)
            program.segments[program.segment_count++] = range;
    }
    return 1;
}

void holders_start(void) { dl_iterate_phdr(read_program, NULL); }

static uintptr_t base_of(enum area area) {
    if (area == AREA_THREAD) return round_down(program.thread_storage.start, sizeof(void *));
    return area == AREA_HEAP ? (uintptr_t)heap.arena.base : program.bias;
}

static uint32_t id_of(uintptr_t word) {
    enum area area = in_heap(word) ? AREA_HEAP : within(program.thread_storage, word) ? AREA_THREAD : AREA_GLOBALS;
    uintptr_t index = (word - base_of(area)) / sizeof word;
    return index >> AREA_SHIFT ? 0 : (uint32_t)area << AREA_SHIFT | (uint32_t)index;
}

uintptr_t holder_address(uint32_t id) {
    return base_of(id >> AREA_SHIFT) + (id & ((1 << AREA_SHIFT) - 1)) * sizeof(void *);
}

static void each_global_part(range_visitor *visit) {
    for (size_t i = 0; i < program.segment_count; i++) each_touched_part(program.segments[i], visit);
}

static void look_for_freed(struct range range) {
    for (uintptr_t at = round_up(range.start, sizeof at); at + sizeof at <= range.end && !search.root; at += sizeof at)
        if (*(uintptr_t *)at - search.freed->start <= search.freed->size) search.root = id_of(at);
}

uint32_t holder_of_freed(const struct block *block) {
    search.freed = block;
    search.root = 0;
    each_global_part(look_for_freed);
    return search.root;
}

static void tell_stash(uintptr_t word, int position) {
    if (search.stashes++ >= MAX_STASHES) return;
    struct fault_event fault = {.kind = FAULT_STASH,
                                .region = REGION_BORROWED,
                                .count = search.root,
                                .block_stack = in_heap(word) ? heap_find(word)->stack : 0,
                                .returns = (uint32_t)position,
                                .holder = id_of(word)};
    report(&fault);
}

static void visit_word(uintptr_t word) {
    uintptr_t value = *(uintptr_t *)word;
    struct block *block = heap_find_live(value);
    if (UNLIKELY(within(borrowed_area, value)) && search.is_for_stashes && borrowed_position(value) >= 0)
        tell_stash(word, borrowed_position(value));
    if (!block || block->mark) return;
    access_check_guards(block, NULL);
    block->mark = MARK_REACHED;
    if (block->stack) heap.live_user_blocks--;
    block->next = search.pending;
    search.pending = block_index(block);
}

static void visit_words(struct range range) {
    for (uintptr_t at = round_up(range.start, sizeof at); at + sizeof at <= range.end; at += sizeof at) visit_word(at);
}

static void visit_roots(struct range range) {
    for (uintptr_t at = round_up(range.start, sizeof at); at + sizeof at <= range.end; at += sizeof at) {
        if (!in_heap(*(uintptr_t *)at) && !within(borrowed_area, *(uintptr_t *)at)) continue;
        search.root = id_of(at);
        visit_word(at);
        while (search.pending) {
            const struct block *block = block_at(search.pending);
            search.pending = block->next;
            each_touched_part((struct range){block->start, block_end(block)}, visit_words);
        }
    }
}

void holders_find_stashes(void) {
    void *by_key[THREAD_KEYS];
    for (pthread_key_t key = 0; key < THREAD_KEYS; key++) by_key[key] = LIBC(pthread_getspecific)(key);
    search.is_for_stashes = true;
    each_global_part(visit_roots);
    each_touched_part(program.thread_storage, visit_roots);
    visit_roots((struct range){(uintptr_t)by_key, (uintptr_t)(by_key + THREAD_KEYS)});
    search.is_for_stashes = false;
}

void holders_hand_over(struct range range) { visit_roots(range); }
