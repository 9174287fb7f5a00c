#include "roots.h"
#include "run.h"
#include "shadow.h"
#include <fcntl.h>

enum { LARGE_RANGE = 1 << 20, PAGES_AT_ONCE = 512 };

static struct mappings mappings;

bool roots_gather(void) {
    threads_note_ended();
    mappings = mappings_read();
    return mappings.count;
}

void each_touched_part(struct range range, range_visitor *visit) {
    long fd = range.end - range.start < LARGE_RANGE ? -1 : SYS(openat, AT_FDCWD, "/proc/thread-self/pagemap", O_RDONLY);
    if (fd < 0) return visit(range);
    for (uintptr_t page = range.start / page_size; page * page_size < range.end;) {
        uint64_t entries[PAGES_AT_ONCE];
        fill_bytes(entries, 0xff, sizeof entries);
        SYS(pread64, fd, entries, sizeof entries, page * sizeof *entries);
        for (size_t i = 0; i < PAGES_AT_ONCE && page * page_size < range.end; i++, page++) {
            bool is_present_or_swapped = entries[i] >> 62;
            // An unaligned pointer may reach into the next page.
            uintptr_t end = smaller(range.end, (page + 1) * page_size + sizeof(void *) - 1);
            if (is_present_or_swapped) visit((struct range){larger(range.start, page * page_size), end});
        }
    }
    SYS(close, fd);
}

static bool is_mapped(uintptr_t address) {
    for (size_t i = 0; i < mappings.count; i++)
        if (within(mappings.items[i].range, address)) return true;
    return false;
}

// The part of a thread's stack that holds only what returned functions left behind.
static struct range dead_part(const struct thread *thread, uintptr_t live_stack_start) {
    uintptr_t live = thread == thread_self() ? live_stack_start : thread->stopped_at;
    if (within(thread->stack, live)) return (struct range){thread->stack.start, live};
    bool is_cached = thread->has_left &&
                     (!thread->cookie || (is_mapped((uintptr_t)thread->cookie) && *thread->cookie == THREAD_COOKIE));
    if (!is_cached || live) return (struct range){0, 0};
    // The top of the main thread's stack holds the arguments and the environment.
    return (struct range){thread->stack.start, thread->cookie ? thread->stack.end : main_arguments};
}

// The lowest part of the range that is no root.
static struct range next_hole(struct range range, uintptr_t live_stack_start) {
    size_t count;
    const struct thread *threads = threads_list(&count);
    struct range lowest = {range.end, range.end};
    for (size_t i = 0; i <= count; i++) {
        if (i < count && (threads[i].stack.end <= range.start || threads[i].stack.start >= range.end)) continue;
        struct range hole = i < count ? dead_part(&threads[i], live_stack_start) : runtime_image;
        if (hole.end > range.start && hole.start < lowest.start) lowest = hole;
    }
    return lowest;
}

void roots_visit(uintptr_t live_stack_start, range_visitor *visit) {
    for (const struct mapping *mapping = mappings.items; mapping < mappings.items + mappings.count; mapping++) {
        for (struct range rest = mapping->range; rest.start < rest.end;) {
            struct range hole = next_hole(rest, live_stack_start), root = {rest.start, larger(hole.start, rest.start)};
            if (mapping->shared)
                visit(root);
            else
                each_touched_part(root, visit);
            rest.start = hole.end;
        }
    }
    size_t count;
    const struct thread *threads = threads_list(&count);
    for (size_t i = 0; i < count; i++) {
        visit((struct range){(uintptr_t)&threads[i].result, (uintptr_t)(&threads[i].result + 1)});
        visit((struct range){(uintptr_t)&threads[i].block_in_hand, (uintptr_t)(&threads[i].block_in_hand + 1)});
    }
}
