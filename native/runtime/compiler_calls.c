// What code compiled with -fsanitize=kernel-address calls, and what code that sees __SANITIZE_ADDRESS__ may call.
#include "access.h"
#include "wrap.h"

enum { ALLOCA_REDZONE = 32 };

// A loop that fills a large buffer a byte at a time is given a granule at a time, except at the buffer's end.
ALWAYS_INLINE bool is_in_long_run(const uint8_t *shadow) {
    uint64_t before[4];
    __builtin_memcpy(before, shadow - sizeof before, sizeof before);
    return !(before[0] | before[1] | before[2] | before[3]) && shadow[1] == SHADOW_UNWRITTEN;
}

// The first write to fresh memory comes here, so the usual case must be short: it extends a granule's written prefix.
ALWAYS_INLINE bool is_first_write(uintptr_t address, size_t size) {
    uint8_t *shadow = shadow_of(address);
    size_t offset = address % GRANULE, end = offset + size;
    if (end > GRANULE || job.perturb_module) return false;
    bool follows_prefix = offset ? *shadow == offset && in_heap(address) &&
                                       *(uint8_t *)(address + size - 1) == heap_settings.fill && heap_settings.fill
                                 : *shadow == SHADOW_UNWRITTEN;
    if (follows_prefix) *shadow = size < sizeof(int) && !offset && is_in_long_run(shadow) ? 0 : end % GRANULE;
    return follows_prefix;
}

// A member that lies beside padding never joins the prefix, so every access to it comes here too.
ALWAYS_INLINE bool is_written_already(uintptr_t address, size_t size) {
    if (size > sizeof(int) || job.perturb_module || has_pools) return false;
    const struct block *block = heap_find_live(address);
    if (!block || address + size > block_end(block)) return false;
    bool has_fill = false;
    for (size_t i = 0; i < size; i++) has_fill |= ((const uint8_t *)address)[i] == heap_settings.fill;
    return !has_fill;
}

#define CHECKS(suffix, parameters, size)                                                                               \
    WRAP(void, __asan_report_load##suffix##_noabort, parameters) {                                                     \
        if (!is_written_already(address, size)) access_judge(address, size, ACCESS_READ, CALLER);                      \
    }                                                                                                                  \
    WRAP(void, __asan_report_store##suffix##_noabort, parameters) {                                                    \
        if (!is_first_write(address, size) && !is_written_already(address, size))                                      \
            access_judge(address, size, ACCESS_WRITE, CALLER);                                                         \
    }
CHECKS(1, (uintptr_t address), 1)
CHECKS(2, (uintptr_t address), 2)
CHECKS(4, (uintptr_t address), 4)
CHECKS(8, (uintptr_t address), 8)
CHECKS(16, (uintptr_t address), 16)
CHECKS(_n, (uintptr_t address, size_t size), size)

// Compilers call these instead of checking inline in very large functions, and for odd sizes.
#define CALLED_CHECKS(suffix, parameters, size)                                                                        \
    WRAP(void, __asan_load##suffix##_noabort, parameters) { check_range(address, size, ACCESS_READ, CALLER); }         \
    WRAP(void, __asan_store##suffix##_noabort, parameters) { check_range(address, size, ACCESS_WRITE, CALLER); }
CALLED_CHECKS(1, (void *address), 1)
CALLED_CHECKS(2, (void *address), 2)
CALLED_CHECKS(4, (void *address), 4)
CALLED_CHECKS(8, (void *address), 8)
CALLED_CHECKS(16, (void *address), 16)
CALLED_CHECKS(N, (void *address, size_t size), size)

#define SET_SHADOW(mark)                                                                                               \
    WRAP(void, __asan_set_shadow_##mark, (void *shadow, size_t size)) { fill_bytes(shadow, 0x##mark, size); }
SET_SHADOW(00)
SET_SHADOW(f1)
SET_SHADOW(f2)
SET_SHADOW(f3)

WRAP(void, __asan_alloca_poison, (uintptr_t start, size_t size)) {
    uintptr_t end = start + size, redzone = round_up(end, GRANULE);
    shadow_fill(start - ALLOCA_REDZONE, ALLOCA_REDZONE, SHADOW_ALLOCA_LEFT);
    shadow_fill(redzone, round_up(end, ALLOCA_REDZONE) + ALLOCA_REDZONE - redzone, SHADOW_ALLOCA_RIGHT);
    if (end != redzone) *shadow_of(end) = end % GRANULE;
}

WRAP(void, __asan_allocas_unpoison, (uintptr_t top, uintptr_t bottom)) {
    if (top && top < bottom) shadow_fill(top, bottom - top, 0);
}

// Frames that are about to be left without returning would keep their marks.
static void clear_stack_marks(void) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    shadow_reset((struct range){within(thread_stack, here) ? here : thread_stack.start, thread_stack.end});
}

// Once the marks are gone, what earlier calls left in redzones would pass for live pointers, and hide leaks at exit.
static void wipe_redzones(uintptr_t from) {
    uintptr_t end = thread_stack.end;
    for (uintptr_t at = from; (at = shadow_first_marked(at, end - at)); at = round_up(at + 1, GRANULE)) {
        uint8_t mark = *shadow_of(at);
        bool is_redzone = mark == SHADOW_STACK_LEFT || mark == SHADOW_STACK_MIDDLE || mark == SHADOW_STACK_RIGHT;
        if (is_redzone && in_heap(*(uintptr_t *)at)) *(uintptr_t *)at = 0;
    }
}

WRAP(void, __asan_handle_no_return, (void)) {
    if (within(thread_stack, (uintptr_t)CALLER)) wipe_redzones((uintptr_t)CALLER);
    clear_stack_marks();
}

// Unchecked libraries jump over checked frames too.
#define JUMP(name)                                                                                                     \
    WRAP(void, name, (void *destination, int value)) {                                                                 \
        clear_stack_marks();                                                                                           \
        REAL(name)(destination, value);                                                                                \
    }
JUMP(longjmp)
JUMP(_longjmp)
JUMP(siglongjmp)
JUMP(__longjmp_chk)

// The order of C++ initialisers is not checked.
WRAP(void, __asan_before_dynamic_init, (const char *module)) { (void)module; }
WRAP(void, __asan_after_dynamic_init, (void)) {}

WRAP(void, __lsan_ignore_object, (const void *memory)) {
    struct block *block = heap_find_live((uintptr_t)memory);
    if (block) block->stack = 0;
}
