// Linked with --wrap, makes the allocation numbered FAIL_AT return NULL. With FAIL_AT=0, counts them on descriptor 3.
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

void *__real_malloc(size_t), *__real_calloc(size_t, size_t), *__real_realloc(void *, size_t);

static atomic_long calls;
static long failing;

__attribute__((constructor)) static void begin(void) { failing = atol(getenv("FAIL_AT")); }

__attribute__((destructor)) static void end(void) {
    if (!failing) dprintf(3, "%ld", (long)calls);
}

void *__wrap_malloc(size_t size) { return ++calls == failing ? NULL : __real_malloc(size); }
void *__wrap_calloc(size_t count, size_t size) { return ++calls == failing ? NULL : __real_calloc(count, size); }
void *__wrap_realloc(void *block, size_t size) { return ++calls == failing ? NULL : __real_realloc(block, size); }
