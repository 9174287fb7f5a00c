// What every part of the runtime uses. The runtime makes its own system calls, so that the program's definitions of
// libc names, errno and the rollback's system call trap never touch it.
#pragma once
#include "channel.h"
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#define EXPORT __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#pragma GCC visibility push(hidden)

struct range {
    uintptr_t start, end;
};

ALWAYS_INLINE bool within(struct range range, uintptr_t address) {
    return address - range.start < range.end - range.start;
}
ALWAYS_INLINE uintptr_t round_up(uintptr_t value, uintptr_t unit) { return (value + unit - 1) & ~(unit - 1); }
ALWAYS_INLINE uintptr_t round_down(uintptr_t value, uintptr_t unit) { return value & ~(unit - 1); }
ALWAYS_INLINE uintptr_t smaller(uintptr_t a, uintptr_t b) { return a < b ? a : b; }
ALWAYS_INLINE uintptr_t larger(uintptr_t a, uintptr_t b) { return a > b ? a : b; }

// Returns a negated errno on failure.
ALWAYS_INLINE long system_call(long number, long a, long b, long c, long d, long e, long f) {
#if defined(__x86_64__)
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c,
                     x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
#endif
}
#define SYS_PADDED(number, a, b, c, d, e, f, ...)                                                                      \
    system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define SYS(name, ...) SYS_PADDED(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0)

// A call that the supervisor is not to count as the program's. Left in its register, the mark would cover later ones.
ALWAYS_INLINE long marked_call(long number, long a, long b, long c) {
    long result;
    do result = system_call(number, a, b, c, 0, 0, RUNTIME_MARK);
    while (result == -EINTR);
#if defined(__x86_64__)
    __asm__ volatile("xor %%r9d, %%r9d" ::: "r9", "cc");
#else
    __asm__ volatile("mov x5, xzr" ::: "x5");
#endif
    return result;
}

ALWAYS_INLINE int process_id(void) { return (int)SYS(getpid); }
ALWAYS_INLINE int thread_id(void) { return (int)SYS(gettid); }

// Before glibc 2.32 the answer is always no.
extern EXPORT char libc_single_threaded __asm__("__libc_single_threaded") __attribute__((weak));
ALWAYS_INLINE bool is_single_threaded(void) { return &libc_single_threaded && libc_single_threaded; }

// libc's own routines, by names that the runtime does not interpose, and which need no look-up at start.
EXPORT void *libc_memset(void *, int, size_t, size_t) __asm__("__memset_chk");
EXPORT void *libc_memmove(void *, const void *, size_t, size_t) __asm__("__memmove_chk");
ALWAYS_INLINE void fill_bytes(void *to, int value, size_t size) { libc_memset(to, value, size, size); }
ALWAYS_INLINE void copy_bytes(void *to, const void *from, size_t size) { libc_memmove(to, from, size, size); }

ALWAYS_INLINE uint64_t mix(uint64_t hash, uint64_t value) {
    __uint128_t product = (__uint128_t)(hash ^ 0x2d358dccaa6c78a5) * (value ^ 0x8bb84b93962eacc9);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}
ALWAYS_INLINE uint64_t as_key(uint64_t hash) { return hash >> 12; }

// base.c
extern size_t page_size;
size_t text_length(const char *text);
uint64_t text_hash(const char *text);
bool starts_with(const char *text, const char *prefix);
// The rest of the path, if it is the folder or lies in it.
const char *path_under(const char *path, const char *folder);
// Appends what fits, and says whether all did.
bool text_append(char *buffer, size_t capacity, const char *text);
void text_append_number(char *buffer, size_t capacity, unsigned long number);
uintptr_t parse_number(const char **cursor, unsigned base);
// Calls `visit` for each numbered entry of a folder in /proc, until it returns false.
bool each_numbered_entry(const char *folder, bool (*visit)(int number, void *context), void *context);
uint64_t clock_us(void);
void pause_ms(long milliseconds);
_Noreturn void exit_now(int status);
_Noreturn void runtime_fail(const char *cause);

// start.c
extern struct channel *channel;
extern bool runtime_started;
void runtime_start(void);
// Other libraries' constructors call libc before ours has run.
ALWAYS_INLINE void ensure_started(void) {
    if (UNLIKELY(!runtime_started)) runtime_start();
}

// log.c
void log_emit(enum event_type type, const void *event, size_t size, const void *tail, size_t tail_size);

// table.c: a node's payload starts zeroed. When the table is full, the channel says so and NULL comes back.
void *table_find(struct table *table, uint64_t key);
void *table_reserve(struct table *table, uint64_t key, size_t size);
void *table_publish(struct table *table, void *payload);
void *table_obtain(struct table *table, uint64_t key, size_t size);
void table_clear(struct table *table);

#pragma GCC visibility pop
