// Reads the kernel's list of mappings, leaving out code, the shadow map and the runtime's reservation.
#include "run.h"
#include "shadow.h"
#include "zone.h"
#include <fcntl.h>

enum { MAX_MAPPINGS = 1 << 17, TEXT_BYTES = 16 << 20 };

static char *text;
static struct mapping *items;
static size_t last_count;

static const char *next_field(const char *cursor) {
    while (*cursor != ' ' && *cursor != '\n') cursor++;
    while (*cursor == ' ') cursor++;
    return cursor;
}

static void add(struct mappings *list, struct mapping mapping, uintptr_t start, uintptr_t end) {
    if (start >= end || list->count == MAX_MAPPINGS) return;
    mapping.range = (struct range){start, end};
    list->items[list->count++] = mapping;
}

static void add_line(struct mappings *list, const char *line) {
    uintptr_t start = parse_number(&line, 16);
    line++;
    uintptr_t end = parse_number(&line, 16);
    const char *access = line + 1, *name = next_field(next_field(next_field(next_field(access))));
    struct mapping mapping = {.writable = access[1] == 'w', .shared = access[3] == 's'};
    if (access[0] != 'r' || within(SHADOW_RANGE, start) || start == (uintptr_t)channel) return;
    // Reading a shared file may fault, and a read-only one holds no pointer to the heap.
    if (mapping.shared ? !starts_with(name, "/dev/zero") : !mapping.writable && *name != '\n') return;
    add(list, mapping, start, smaller(end, reservation.start));
    add(list, mapping, larger(start, reservation.end), end);
}

void mappings_start(void) {
    text = scratch_reserve(TEXT_BYTES);
    items = scratch_reserve(MAX_MAPPINGS * sizeof *items);
}

struct mappings mappings_read(void) {
    // While system calls are dispatched, none has changed the mappings.
    if (dispatching) return (struct mappings){last_count, items};
    // /proc/self is empty once the main thread has left.
    long fd = SYS(openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC), size = 0, got;
    while ((got = SYS(read, fd, text + size, TEXT_BYTES - size)) > 0) size += got;
    SYS(close, fd);
    struct mappings list = {0, items};
    if (got < 0 || size == TEXT_BYTES) return list;
    for (const char *line = text; line < text + size; line++) {
        add_line(&list, line);
        while (*line != '\n') line++;
    }
    last_count = list.count;
    return list;
}
