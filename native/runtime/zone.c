#include "zone.h"
#include <sys/mman.h>

#define RESERVATION_BYTES ((size_t)192 << 30)

struct range reservation;
struct zone *saved_zones;
// Small zones come from the top, where they share page tables with the libraries: that keeps forks cheap.
static struct range unused;

void zones_start(void) {
    long base =
        SYS(mmap, 0, RESERVATION_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    if (base < 0) runtime_fail("cannot reserve address space; lift 'ulimit -v' and strict overcommit");
    unused = reservation = (struct range){(uintptr_t)base, (uintptr_t)base + RESERVATION_BYTES};
    SYS(madvise, base, RESERVATION_BYTES, MADV_NOHUGEPAGE);
}

void *scratch_reserve(size_t size) {
    size = round_up(size, page_size);
    if (size > unused.end - unused.start) runtime_fail("the runtime's address space is used up");
    if (size <= 1 << 20) return (void *)(unused.end -= size);
    return (void *)((unused.start += size) - size);
}

void zone_open(struct zone *zone, size_t capacity) {
    *zone = (struct zone){.base = scratch_reserve(capacity), .capacity = capacity, .next_saved = saved_zones};
    saved_zones = zone;
}

void *zone_take(struct zone *zone, size_t size) {
    if (size > zone->capacity - zone->used) return NULL;
    zone->used += size;
    return zone->base + zone->used - size;
}
