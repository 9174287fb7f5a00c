// The shadow map: one byte for each granule of 8. The compiler's checks pass an access if that byte is 0, or is 1 to 7
// and the access lies within that many leading bytes. Anything else comes to access.c, which decides.
#pragma once
#include "base.h"
#pragma GCC visibility push(hidden)

#if defined(__x86_64__)
#define SHADOW_OFFSET ((uintptr_t)0x7fff8000)
#else
#define SHADOW_OFFSET ((uintptr_t)1 << 36)
#endif

enum { GRANULE = 8 };

enum shadow_mark {
    SHADOW_LAST_WHOLE = GRANULE, // passes what is narrower than a granule and stays in it: see heap_watch_end
    SHADOW_ALLOCA_LEFT = 0xca,
    SHADOW_ALLOCA_RIGHT = 0xcb,
    SHADOW_POISONED_TAIL = 0xd0, // plus 1 to 7: the program has poisoned all but that many leading bytes
    SHADOW_UNWRITTEN = 0xe0,     // all 8 bytes belong to a live block
    SHADOW_POOL = 0xe1,          // ask the pools
    SHADOW_STACK_LEFT = 0xf1,
    SHADOW_STACK_MIDDLE = 0xf2,
    SHADOW_STACK_RIGHT = 0xf3,
    SHADOW_POOL_ANCHOR = 0xf4, // a stack redzone that follows a pool
    SHADOW_USER_POISON = 0xf7,
    SHADOW_GLOBAL = 0xf9,
    SHADOW_HEAP = 0xfa, // ask the heap
};

ALWAYS_INLINE bool is_poison(uint8_t mark) {
    return mark == SHADOW_USER_POISON || (mark > SHADOW_POISONED_TAIL && mark < SHADOW_POISONED_TAIL + GRANULE);
}

extern uintptr_t address_limit;
#define SHADOW_RANGE ((struct range){SHADOW_OFFSET, SHADOW_OFFSET + address_limit / GRANULE})

ALWAYS_INLINE uint8_t *shadow_of(uintptr_t address) { return (uint8_t *)(address / GRANULE + SHADOW_OFFSET); }

ALWAYS_INLINE void shadow_fill(uintptr_t start, size_t size, uint8_t mark) {
    uint8_t *shadow = shadow_of(start);
    size_t count = size / GRANULE;
    if (count > 8)
        fill_bytes(shadow, mark, count);
    else
        while (count--) *shadow++ = mark;
}

void shadow_start(void);
// The first address in the range that the compiler's check would not pass, or 0.
uintptr_t shadow_first_marked(uintptr_t start, size_t size);
// `start` is the start of a granule; the rest of the last granule is left unaddressable.
void shadow_allow(uintptr_t start, size_t size);
// For ranges that may be large and mostly untouched.
void shadow_reset(struct range range);

#pragma GCC visibility pop
