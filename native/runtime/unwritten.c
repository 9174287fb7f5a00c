// Reads of heap and pool bytes that nothing has written. In the heap, a granule's shadow says how many of its leading
// bytes are known to be written; the others count as unwritten while they still hold the dirty fill, which copes with
// writes by libc and the kernel. Such a read is only a suspicion: the server tries other fills before it says anything.
#include "access.h"

enum { RECENT_READS = 4, PERTURBED_BYTES = 4096 };

static struct fault_event recent[RECENT_READS];
static unsigned recent_count;

// The bytes that the last read saw in another fill, until the next access.
static struct {
    uintptr_t start;
    size_t size;
    uint64_t changed[PERTURBED_BYTES / 64];
} perturbed;

static bool holds_fill(uintptr_t address) { return *(const uint8_t *)address == heap_settings.fill; }

// How many leading bytes of the granule are written; GRANULE also where the mark is someone else's.
static unsigned written_prefix(uintptr_t granule) {
    uint8_t mark = *shadow_of(granule);
    if (mark == SHADOW_UNWRITTEN || mark == SHADOW_HEAP) return 0;
    return mark && mark < GRANULE ? mark : GRANULE;
}

static unsigned extend_prefix(uintptr_t block_end, uintptr_t granule, unsigned prefix, unsigned written) {
    unsigned limit = (unsigned)smaller(GRANULE, block_end - granule);
    while (written < limit && !holds_fill(granule + written)) written++;
    if (written > prefix) *shadow_of(granule) = written % GRANULE;
    return written;
}

void unwritten_write(const struct block *block, uintptr_t start, size_t size) {
    uintptr_t end = smaller(start + size, block->start + FILLED_BYTES);
    for (uintptr_t granule = round_down(start, GRANULE); granule < end; granule += GRANULE) {
        if (granule >= start && end - granule > GRANULE && !has_pools) {
            size_t whole = round_down(end - granule - 1, GRANULE);
            shadow_fill(granule, whole, 0);
            granule += whole;
        }
        unsigned prefix = written_prefix(granule);
        if (prefix == GRANULE) continue;
        if (granule + prefix < start) prefix = extend_prefix(block_end(block), granule, prefix, prefix);
        if (granule + prefix >= start && end > granule + prefix)
            extend_prefix(block_end(block), granule, prefix, (unsigned)smaller(GRANULE, end - granule));
    }
}

static uintptr_t next_in_heap(const struct tracked *block, uintptr_t start, uintptr_t end) {
    for (uintptr_t granule = round_down(start, GRANULE); granule < end; granule += GRANULE) {
        if (!*shadow_of(granule) && !(granule = round_down(shadow_first_marked(granule, end - granule), GRANULE)))
            break;
        unsigned prefix = written_prefix(granule);
        if (prefix < GRANULE) prefix = extend_prefix(block->start + block->size, granule, prefix, prefix);
        for (uintptr_t at = larger(start, granule + prefix); at < smaller(end, granule + GRANULE); at++)
            if (holds_fill(at)) return at;
    }
    return 0;
}

// Pool blocks are filled only in the runs that examine a suspicion.
static bool is_filled(const struct tracked *block) { return !block->pool_bits || job.flags & JOB_DIRTY_POOLS; }

static uintptr_t next_in_pool(const struct tracked *block, uintptr_t start, uintptr_t end) {
    for (uintptr_t at = start; at < end; at++) {
        unsigned bits = block->pool_bits[at / GRANULE - block->start / GRANULE] >> at % GRANULE;
        if (bits & 1 && (!is_filled(block) || holds_fill(at))) return at;
        if (!bits) at |= GRANULE - 1;
    }
    return 0;
}

static uintptr_t next_unwritten(const struct tracked *block, uintptr_t start, size_t size) {
    uintptr_t end = smaller(start + smaller(size, FILLED_BYTES), block->start + smaller(block->size, FILLED_BYTES));
    return !block->stack ? 0 : (block->pool_bits ? next_in_pool : next_in_heap)(block, start, end);
}

bool unwritten_find(uintptr_t address, struct tracked *block) {
    if (UNLIKELY(has_pools) && pool_tracked(address, block)) return true;
    const struct block *found = heap_find_live(address);
    if (found) *block = TRACKED(found);
    return found;
}

// The rest of the granule counts as unwritten again, as far as it comes to hold the fill.
static void unwrite(const struct tracked *block, uintptr_t address) {
    uintptr_t granule = round_down(address, GRANULE);
    if (block->pool_bits) return pool_unwrite(address, granule + GRANULE - address);
    uint8_t *shadow = shadow_of(granule);
    if (*shadow >= GRANULE || written_prefix(granule) <= address - granule) return;
    bool is_whole = granule + GRANULE <= block->start + block->size;
    *shadow = address > granule ? address - granule : is_whole ? SHADOW_UNWRITTEN : SHADOW_HEAP;
}

bool unwritten_copy(uintptr_t to, uintptr_t from, size_t size) {
    struct tracked source, target;
    uintptr_t at = unwritten_find(from, &source) ? next_unwritten(&source, from, size) : 0;
    if (!at || !unwritten_find(to, &target) || !(is_filled(&source) || target.pool_bits)) return false;
    size = smaller(size, target.start + smaller(target.size, FILLED_BYTES) - smaller(to, target.start + FILLED_BYTES));
    for (size_t offset; at && (offset = at - from) < size;) {
        unwrite(&target, to + offset);
        offset = round_up(to + offset + 1, GRANULE) - to;
        at = offset < size ? next_unwritten(&source, from + offset, size - offset) : 0;
    }
    return true;
}

static void perturb(const struct tracked *block, uintptr_t first, size_t size) {
    perturbed.start = first;
    perturbed.size = smaller(size, PERTURBED_BYTES);
    fill_bytes(perturbed.changed, 0, sizeof perturbed.changed);
    for (uintptr_t at = first; at; at = next_unwritten(block, at + 1, first + perturbed.size - at - 1))
        perturbed.changed[(at - first) / 64] |= (uint64_t)1 << (at - first) % 64;
    for (size_t i = 0; i < perturbed.size; i++)
        if (perturbed.changed[i / 64] >> i % 64 & 1) *(uint8_t *)(first + i) = (uint8_t)job.perturb_fill;
}

void unwritten_end_perturbation(void) {
    bool is_live = !in_heap(perturbed.start) || heap_find_live(perturbed.start);
    for (size_t i = 0; is_live && i < perturbed.size; i++) {
        uint8_t *byte = (uint8_t *)(perturbed.start + i);
        if (perturbed.changed[i / 64] >> i % 64 & 1 && *byte == job.perturb_fill) *byte = heap_settings.fill;
    }
    perturbed.size = 0;
}

static bool is_perturbed_site(const struct frame *caller) {
    struct code_address site;
    return job.perturb_module && module_locate(caller->return_address, &site) && site.module == job.perturb_module &&
           site.offset == job.perturb_offset;
}

void unwritten_read(const struct tracked *block, uintptr_t start, size_t size, struct frame *caller) {
    uintptr_t first = next_unwritten(block, start, size);
    if (LIKELY(!first)) return;
    if (is_perturbed_site(caller)) return perturb(block, first, size - (first - start));
    uint32_t stack = stack_of(caller);
    for (unsigned i = 0; i < RECENT_READS; i++)
        if (recent[i].stack == stack && recent[i].block_stack == block->stack) return;
    struct fault_event *fault = &recent[recent_count++ % RECENT_READS];
    *fault = (struct fault_event){.kind = FAULT_UNWRITTEN_READ,
                                  .region = block->pool_bits ? REGION_POOL : REGION_HEAP,
                                  .size = block->size,
                                  .offset = (int64_t)(first - block->start),
                                  .count = size,
                                  .stack = stack,
                                  .block_stack = block->stack};
    report(fault);
}

// A read that was harmless in an earlier run may be what caused this one's fault.
void unwritten_tell_recent(void) {
    for (unsigned age = (unsigned)smaller(recent_count, RECENT_READS); age > 0; age--)
        report_regardless(&recent[(recent_count - age) % RECENT_READS], NEWS_OF_A_FAULT);
}

// realloc has copied `from` to the start of `to`, which is marked unwritten throughout.
void unwritten_inherit(const struct block *to, const struct block *from) {
    size_t size = smaller(smaller(to->size, from->size), FILLED_BYTES);
    if (!from->stack || from->start % GRANULE || !shadow_first_marked(from->start, size))
        return unwritten_write(to, to->start, size);
    size_t whole = has_pools || to->start % GRANULE ? 0 : round_down(size, GRANULE);
    copy_bytes(shadow_of(to->start), shadow_of(from->start), whole / GRANULE);
    for (size_t offset = whole; offset < size; offset += GRANULE)
        unwritten_write(to, to->start + offset, smaller(written_prefix(from->start + offset), size - offset));
}
