// No byte of the pool differs from an ordinary run, and what libc and the kernel write into a block counts as written.
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

static _Alignas(16) unsigned char memory[1024];
static size_t used;
struct padded { char tag; long value; };

// ordeal: allocates size
static void *take(size_t size) { return memory + (used += (size + 15) & ~15ul) - ((size + 15) & ~15ul); }

// ordeal: resets
static void reset(void) { used = 0; }

// ordeal: manages
static int holds_only(int value) {
    for (size_t i = 0; i < sizeof memory; i++)
        if (memory[i] != value) return 0;
    return 1;
}

int main(void) {
    memset(memory, 7, sizeof memory);
    take(100);
    reset();
    take(40);
    static int differs;
    if (!holds_only(7)) differs = fputs("the pool was changed\n", stderr);
    if (differs) __builtin_trap();
    memset(memory, 0, sizeof memory);
    struct tm *date = take(sizeof *date);
    struct rlimit *limit = take(sizeof *limit);
    struct padded *pair = take(2 * sizeof *pair);
    if (!date || !limit || !pair || !gmtime_r(&(time_t){ 0 }, date) || getrlimit(RLIMIT_CORE, limit)) return 1;
    pair[0].value = 2;
    pair[0].tag = 'a';
    pair[1] = pair[0];
    return printf("%d %d %c %d\n", date->tm_sec, date->tm_yday, pair[1].tag, limit->rlim_cur > 0) < 0;
}
