#include "shadow.h"
#include <sys/mman.h>

enum { MAP_AT_OR_FAIL = 0x100000 }; // MAP_FIXED_NOREPLACE, which old headers lack

// A length that has gone negative would otherwise be scanned for hours.
#define SCAN_LIMIT ((size_t)256 << 20)

uintptr_t address_limit;

void shadow_start(void) {
    address_limit = (uintptr_t)1 << (64 - __builtin_clzl((uintptr_t)__builtin_frame_address(0)));
    struct range all = SHADOW_RANGE;
    long base = SYS(mmap, all.start, all.end - all.start, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_AT_OR_FAIL, -1);
    if ((uintptr_t)base != all.start) runtime_fail("cannot map the shadow; lift 'ulimit -v' and strict overcommit");
    SYS(madvise, base, all.end - all.start, MADV_NOHUGEPAGE);
    // With no shadow of its own, the shadow is out of reach of the program's wild pointers.
    uintptr_t gap = round_up((uintptr_t)shadow_of(all.start), page_size);
    SYS(mprotect, gap, round_down((uintptr_t)shadow_of(all.end), page_size) - gap, PROT_NONE);
}

uintptr_t shadow_first_marked(uintptr_t start, size_t size) {
    if (!size || start >= address_limit || within(SHADOW_RANGE, start)) return 0;
    uintptr_t end = smaller(start + smaller(size, SCAN_LIMIT), start < SHADOW_OFFSET ? SHADOW_OFFSET : address_limit);
    const uint8_t *shadow = shadow_of(start), *last = shadow_of(end - 1);
    for (uint64_t word; shadow + sizeof word <= last; shadow += sizeof word) {
        __builtin_memcpy(&word, shadow, sizeof word);
        if (word) break;
    }
    while (shadow < last && !*shadow) shadow++;
    if (!*shadow) return 0;
    uintptr_t marked = ((uintptr_t)shadow - SHADOW_OFFSET) * GRANULE + (*shadow < GRANULE ? *shadow : 0);
    return marked < end ? larger(marked, start) : 0;
}

void shadow_allow(uintptr_t start, size_t size) {
    shadow_fill(start, size, 0);
    if (size % GRANULE) *shadow_of(start + size) = size % GRANULE;
}

void shadow_reset(struct range range) {
    uintptr_t start = (uintptr_t)shadow_of(range.start), end = (uintptr_t)shadow_of(range.end);
    uintptr_t first_page = round_up(start, page_size), last_page = round_down(end, page_size);
    if (end - start < 16 * page_size) {
        fill_bytes((void *)start, 0, end - start);
        return;
    }
    fill_bytes((void *)start, 0, first_page - start);
    SYS(madvise, first_page, last_page - first_page, MADV_DONTNEED);
    fill_bytes((void *)last_page, 0, end - last_page);
}
