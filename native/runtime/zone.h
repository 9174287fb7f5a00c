// The runtime's own memory: zones that grow inside one reservation, which no leak search takes for the program's.
#pragma once
#include "base.h"
#pragma GCC visibility push(hidden)

struct zone {
    char *base;
    size_t used, capacity;
    struct zone *next_saved;
};

extern struct range reservation;
extern struct zone *saved_zones; // a rollback restores the used part of these

void zones_start(void);
void zone_open(struct zone *zone, size_t capacity);
// Memory that keeps its contents through a rollback.
void *scratch_reserve(size_t size);
// NULL when the zone is full. After a rollback the bytes are not zero.
void *zone_take(struct zone *zone, size_t size);

// mappings.c: the mappings in which the program and its libraries keep data.
struct mapping {
    struct range range;
    bool writable, shared;
};
struct mappings {
    size_t count;
    struct mapping *items;
};
void mappings_start(void);
// The list is valid until the next call. Empty if /proc cannot be read.
struct mappings mappings_read(void);

#pragma GCC visibility pop
