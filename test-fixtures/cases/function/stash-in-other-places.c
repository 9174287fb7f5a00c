// A thread-local variable, a static local, and a struct that is assigned whole.
#include <stddef.h>

static _Thread_local const char *last_name;

void greet(const char *name) {
    last_name = "nobody";
    if (name[0]) last_name = name; // EXPECT stash
}

int same_as_before(const unsigned char *buf, size_t len) {
    static const unsigned char *before;
    int same = before && len && before[0] == buf[0];
    if (len) before = buf; // EXPECT stash
    return same;
}

struct span { const int *items; size_t count; long unused[8]; };
static struct span recent[4];

void note(const int *items, size_t count) {
    struct span span = { items, count, { 0 } };
    recent[count % 4] = span; // EXPECT stash
}
