// Judges the accesses that the shadow map does not wave through, whether the compiler's checks or a wrapper found them.
#pragma once
#include "heap.h"
#include "run.h"
#include "shadow.h"
#pragma GCC visibility push(hidden)

enum access {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_PASS_ON,   // the bytes are read, but nothing depends on their values
    ACCESS_OVERWRITE, // the bytes are written, with what may itself be unwritten
};
ALWAYS_INLINE bool is_write(enum access access) { return access == ACCESS_WRITE || access == ACCESS_OVERWRITE; }

// access.c
void access_judge(uintptr_t start, size_t size, enum access access, struct frame *caller);
// Says which block a bad heap address belongs to, and how.
void access_describe_heap(uintptr_t address, struct fault_event *fault);
extern const struct block *last_freed_touched;
// Where libc is writing a text whose length is known only afterwards. If it crashes first, it has left the variable.
extern PER_THREAD uintptr_t open_write;
bool access_describe_open_write(uintptr_t reached, struct fault_event *fault);
void access_check_guards(const struct block *block, struct frame *caller);
// Only in the heap is the shadow sure to be readable.
ALWAYS_INLINE bool is_short_and_unmarked(uintptr_t start, size_t size) {
    return size - 1 < GRANULE && in_heap(start) && !(*shadow_of(start) | *shadow_of(start + size - 1));
}
// For wrappers. They pass only the user's calls.
ALWAYS_INLINE void check_range(const void *start, size_t size, enum access access, struct frame *caller) {
    if (is_short_and_unmarked((uintptr_t)start, size)) return;
    if (is_user_call(caller) && UNLIKELY(shadow_first_marked((uintptr_t)start, size)))
        access_judge((uintptr_t)start, size, access, caller);
}
// Unwritten bytes may go into a file or a pipe as padding. They have no place in what the user is shown.
ALWAYS_INLINE enum access output_access(bool is_shown) { return is_shown ? ACCESS_READ : ACCESS_PASS_ON; }
// The length comes back, as strnlen would give it.
size_t check_bounded_string(const char *text, size_t limit, struct frame *caller);
ALWAYS_INLINE size_t check_string(const char *text, struct frame *caller) {
    return check_bounded_string(text, SIZE_MAX, caller);
}
void check_copy(void *to, const void *from, size_t size, struct frame *caller);

// The first address in the range that lies in a redzone of a local or a global, or 0.
uintptr_t first_outside_variables(uintptr_t start, size_t size);

// A live block of the heap or of a pool.
struct tracked {
    uintptr_t start;
    size_t size;
    uint32_t stack;
    const uint8_t *pool_bits; // see `struct pool_block`
};
#define TRACKED(block) ((struct tracked){(block)->start, (block)->size, (block)->stack, NULL})

// pool_*.c and poison.c
extern bool has_pools, has_user_poison;
bool pool_judge(uintptr_t start, size_t size, enum access access, struct frame *caller, struct fault_event *fault);
bool poison_judge(uintptr_t start, size_t size, struct fault_event *fault);
// False unless the address lies in a pool block that may have unwritten bytes.
bool pool_tracked(uintptr_t address, struct tracked *tracked);
// Makes bytes of one granule unwritten again.
void pool_unwrite(uintptr_t start, size_t size);
// The memory has gone back to the heap or the kernel.
void pools_forget(uintptr_t start, size_t size);
void pools_lock(void);
void pools_unlock(void);

// variables.c: false if the mark is stale, or on memory that is not known to be a stack.
bool variable_describe(uintptr_t address, struct fault_event *fault);

// unwritten.c: the range starts within the live block.
void unwritten_write(const struct block *block, uintptr_t start, size_t size);
void unwritten_read(const struct tracked *block, uintptr_t start, size_t size, struct frame *caller);
bool unwritten_find(uintptr_t address, struct tracked *block);
// Says whether the copy has unwritten bytes that stay in sight.
bool unwritten_copy(uintptr_t to, uintptr_t from, size_t size);
void unwritten_inherit(const struct block *to, const struct block *from);
void unwritten_end_perturbation(void);
void unwritten_tell_recent(void);

// report.c
void report_regardless(struct fault_event *fault, enum news news);
void report_bad_read(struct fault_event *fault);

// format.c: the memory behind a format's arguments.
void check_print_arguments(const char *format, __builtin_va_list arguments, struct frame *caller);
void check_scanned_arguments(const char *format, int assigned, __builtin_va_list arguments, struct frame *caller);

// malloc.c: hands the caller a block that libc allocated for it.
void *adopt(void *memory, struct point point, struct frame *caller);
// A block that holds `size` bytes and then `extra` zeroes.
void *allocate_copy(const void *from, size_t size, size_t extra, enum call call, struct frame *caller);
// The program's, if it has one. What the program is to free must come from there.
extern void *(*own_malloc)(size_t);
extern PER_THREAD uint32_t freeing_for; // the user's call in which libc is freeing

#pragma GCC visibility pop
