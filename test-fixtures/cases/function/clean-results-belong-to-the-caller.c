// Blocks that leave through the result, a struct or an out parameter are no leaks, and a view is no stash.
#include <stdlib.h>
#include <string.h>

struct copy { char *bytes; size_t size; };
struct view { const char *start; size_t size; };

struct copy copy_of(const char *buf, size_t len) {
    struct copy copy = { malloc(len + 1), len };
    if (copy.bytes) memcpy(copy.bytes, buf, len);
    return copy;
}

int duplicate(const char *text, char **out) {
    *out = strdup(text);
    return *out ? 0 : -1;
}

struct view *view_new(const char *buf, size_t len) {
    struct view *view = malloc(sizeof *view);
    if (view) *view = (struct view){ buf, len };
    return view;
}

static const char *cursor;

size_t count_words(const char *text) {
    size_t count = 0;
    for (cursor = text; *cursor; cursor++) count += *cursor == ' ';
    cursor = NULL;
    return count;
}

// Every input meets a fresh `calls`.
int only_once(const char *buf, size_t len) {
    static int calls;
    return calls++ ? buf[len] : 0;
}
