// libc calls that allocate a block and hand it to their caller.
#include "access.h"
#include "wrap.h"
#include <errno.h>
#include <netdb.h>
#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>

WRAP(char *, strdup, (const char *text)) {
    return allocate_copy(text, check_string(text, CALLER), 1, CALL_strdup, CALLER);
}

WRAP(char *, strndup, (const char *text, size_t limit)) {
    return allocate_copy(text, check_bounded_string(text, limit, CALLER), 1, CALL_strndup, CALLER);
}

WRAP(wchar_t *, wcsdup, (const wchar_t *text)) {
    size_t size = (LIBC(wcslen)(text) + 1) * sizeof *text;
    check_range(text, size, ACCESS_READ, CALLER);
    return allocate_copy(text, size, 0, CALL_wcsdup, CALLER);
}

static int print_anew(char **result, const char *format, va_list arguments, struct frame *caller) {
    check_print_arguments(format, arguments, caller);
    struct point point = point_reach(CALL_asprintf, caller);
    if (point.fails) return -1;
    check_range(result, sizeof *result, ACCESS_WRITE, caller);
    int length = LIBC(vasprintf)(result, format, arguments);
    if (length >= 0) adopt(*result, point, caller);
    return length;
}

WRAP(int, vasprintf, (char **result, const char *format, va_list arguments)) {
    return print_anew(result, format, arguments, CALLER);
}
WRAP(int, asprintf, (char **result, const char *format, ...)) {
    PASS_VARIADIC(format, print_anew(result, format, rest, CALLER));
}
WRAP(int, __asprintf_chk, (char **result, int level, const char *format, ...)) {
    (void)level;
    PASS_VARIADIC(format, print_anew(result, format, rest, CALLER));
}
WRAP(int, __vasprintf_chk, (char **result, int level, const char *format, va_list arguments)) {
    (void)level;
    return print_anew(result, format, arguments, CALLER);
}

// With no buffer yet, it allocates one before it reads: so the caller must free that even when the read fails.
static ssize_t read_until(char **line, size_t *capacity, int delimiter, FILE *stream, struct frame *caller) {
    check_range(line, sizeof *line, ACCESS_READ, caller);
    char *before = *line;
    bool allocates = !before || !*capacity;
    if (allocates && stream_point(CALL_getline, stream, caller).fails) return -1;
    struct point point = stream_point(CALL_getdelim, stream, caller);
    if (point.fails && allocates && !own_malloc) {
        enum { FIRST_CAPACITY = 120 };
        const struct block *first = heap_allocate(&(struct request){.size = FIRST_CAPACITY, .alignment = 16});
        *line = first ? adopt((void *)first->start, point, caller) : NULL;
        *capacity = FIRST_CAPACITY;
    }
    if (point.fails) return -1;
    if (before) check_range(before, *capacity, ACCESS_OVERWRITE, caller);
    freeing_for = point.stack;
    ssize_t length = LIBC(getdelim)(line, capacity, delimiter, stream);
    freeing_for = 0;
    if (length >= 0) check_range(*line, (size_t)length + 1, ACCESS_WRITE, caller);
    const struct block *block = heap_find_live((uintptr_t)*line);
    if (block && !block->stack) adopt(*line, point, caller);
    return length;
}

WRAP(ssize_t, getdelim, (char **line, size_t *capacity, int delimiter, FILE *stream)) {
    return read_until(line, capacity, delimiter, stream, CALLER);
}
ALIAS(__getdelim, getdelim);
WRAP(ssize_t, getline, (char **line, size_t *capacity, FILE *stream)) {
    return read_until(line, capacity, '\n', stream, CALLER);
}

// These allocate only when they are given no buffer.
static char *handed_or_filled(char *result, const char *buffer, struct point point, struct frame *caller) {
    if (result && buffer) check_range(result, text_length(result) + 1, ACCESS_WRITE, caller);
    return adopt(result, point, caller);
}

WRAP(char *, realpath, (const char *path, char *buffer)) {
    struct point point = buffer ? (struct point){0} : point_reach(CALL_realpath, CALLER);
    return point.fails ? NULL
                       : handed_or_filled(REAL(realpath)(REDIRECT(path, PATH_READ), buffer), buffer, point, CALLER);
}

WRAP(char *, canonicalize_file_name, (const char *path)) {
    struct point point = point_reach(CALL_realpath, CALLER);
    return point.fails ? NULL : adopt(REAL(realpath)(REDIRECT(path, PATH_READ), NULL), point, CALLER);
}

WRAP(char *, getcwd, (char *buffer, size_t size)) {
    struct point point = buffer ? (struct point){0} : point_reach(CALL_getcwd, CALLER);
    return point.fails ? NULL : handed_or_filled(REAL(getcwd)(buffer, size), buffer, point, CALLER);
}

WRAP(char *, get_current_dir_name, (void)) {
    struct point point = point_reach(CALL_getcwd, CALLER);
    return point.fails ? NULL : adopt(REAL(get_current_dir_name)(), point, CALLER);
}

WRAP(int, scandir, (const char *path, void ***entries, void *filter, void *compare)) {
    struct point point = point_reach(CALL_scandir, CALLER);
    int count = point.fails ? -1 : REAL(scandir)(REDIRECT(path, PATH_READ), entries, filter, compare);
    if (count >= 0) adopt(*entries, point, CALLER);
    for (int i = 0; i < count; i++) adopt((*entries)[i], point, CALLER);
    return count;
}
ALIAS(scandir64, scandir);

// The buffer moves as the stream grows, and is the caller's once the stream is closed.
static struct memory_stream {
    FILE *stream;
    char **buffer;
    uint32_t stack;
} memory_streams[32];

WRAP(FILE *, open_memstream, (char **buffer, size_t *size)) {
    struct point point = point_reach(CALL_open_memstream, CALLER);
    FILE *stream = point.fails ? NULL : REAL(open_memstream)(buffer, size);
    heap_lock();
    size_t at = 0;
    while (at < COUNT_OF(memory_streams) && memory_streams[at].stream) at++;
    if (at < COUNT_OF(memory_streams)) memory_streams[at] = (struct memory_stream){stream, buffer, point.stack};
    heap_unlock();
    return stream;
}

int stream_close(FILE *stream, struct frame *caller) {
    struct memory_stream closed = {0};
    for (size_t i = 0; i < COUNT_OF(memory_streams); i++) {
        if (memory_streams[i].stream != stream) continue;
        closed = memory_streams[i];
        memory_streams[i].stream = NULL;
    }
    int result = LIBC(fclose)(stream);
    if (closed.stream) adopt(*closed.buffer, (struct point){.stack = closed.stack}, caller);
    return result;
}

WRAP(int, getaddrinfo, (const char *host, const char *service, const void *hints, struct addrinfo **result)) {
    struct point point = point_reach(CALL_getaddrinfo, CALLER);
    int error = point.fails ? EAI_MEMORY : REAL(getaddrinfo)(host, service, hints, result);
    for (struct addrinfo *item = error ? NULL : *result; item; item = item->ai_next) adopt(item, point, CALLER);
    return error;
}
