// The printf and scanf families.
#include "access.h"
#include "wrap.h"
#include <stdarg.h>

// In an ordinary build the compiler turns such a call into puts or fputs, which crash where printf prints "(null)".
static void check_lone_string(const char *format, const char *lone, va_list arguments, struct frame *caller) {
    if (!format || !is_user_call(caller) || !starts_with(format, lone) || format[text_length(lone)]) return;
    va_list copy;
    va_copy(copy, arguments);
    check_string(va_arg(copy, const char *), caller);
    va_end(copy);
}

static int print(FILE *stream, const char *format, const char *lone, va_list arguments, struct frame *caller) {
    if (lone) check_lone_string(format, lone, arguments, caller);
    check_print_arguments(format, arguments, caller);
    return stream_point(CALL_fprintf, stream, caller).fails ? -1 : LIBC(vfprintf)(stream, format, arguments);
}

WRAP(int, printf, (const char *format, ...)) { PASS_VARIADIC(format, print(stdout, format, "%s\n", rest, CALLER)); }
WRAP(int, fprintf, (FILE * stream, const char *format, ...)) {
    PASS_VARIADIC(format, print(stream, format, "%s", rest, CALLER));
}
WRAP(int, vprintf, (const char *format, va_list arguments)) { return print(stdout, format, NULL, arguments, CALLER); }
WRAP(int, vfprintf, (FILE * stream, const char *format, va_list arguments)) {
    return print(stream, format, NULL, arguments, CALLER);
}
WRAP(int, __printf_chk, (int level, const char *format, ...)) {
    (void)level;
    PASS_VARIADIC(format, print(stdout, format, NULL, rest, CALLER));
}
WRAP(int, __fprintf_chk, (FILE * stream, int level, const char *format, ...)) {
    (void)level;
    PASS_VARIADIC(format, print(stream, format, NULL, rest, CALLER));
}
WRAP(int, __vprintf_chk, (int level, const char *format, va_list arguments)) {
    (void)level;
    return print(stdout, format, NULL, arguments, CALLER);
}
WRAP(int, __vfprintf_chk, (FILE * stream, int level, const char *format, va_list arguments)) {
    (void)level;
    return print(stream, format, NULL, arguments, CALLER);
}

static int print_to_descriptor(int fd, const char *format, va_list arguments, struct frame *caller) {
    check_print_arguments(format, arguments, caller);
    return write_fails(fd, caller) ? -1 : LIBC(vdprintf)(fd, format, arguments);
}

WRAP(int, dprintf, (int fd, const char *format, ...)) {
    PASS_VARIADIC(format, print_to_descriptor(fd, format, rest, CALLER));
}
WRAP(int, vdprintf, (int fd, const char *format, va_list arguments)) {
    return print_to_descriptor(fd, format, arguments, CALLER);
}
WRAP(int, __dprintf_chk, (int fd, int level, const char *format, ...)) {
    (void)level;
    PASS_VARIADIC(format, print_to_descriptor(fd, format, rest, CALLER));
}
WRAP(int, __vdprintf_chk, (int fd, int level, const char *format, va_list arguments)) {
    (void)level;
    return print_to_descriptor(fd, format, arguments, CALLER);
}

// The buffer is checked last, since only then is the length known.
static int print_to_buffer(char *to, size_t capacity, const char *format, va_list arguments, struct frame *caller) {
    check_print_arguments(format, arguments, caller);
    open_write = (uintptr_t)to;
    int length =
        capacity == SIZE_MAX ? LIBC(vsprintf)(to, format, arguments) : LIBC(vsnprintf)(to, capacity, format, arguments);
    open_write = 0;
    if (length >= 0) check_range(to, smaller((size_t)length + 1, capacity), ACCESS_WRITE, caller);
    return length;
}

WRAP(int, sprintf, (char *to, const char *format, ...)) {
    PASS_VARIADIC(format, print_to_buffer(to, SIZE_MAX, format, rest, CALLER));
}
WRAP(int, snprintf, (char *to, size_t capacity, const char *format, ...)) {
    PASS_VARIADIC(format, print_to_buffer(to, capacity, format, rest, CALLER));
}
WRAP(int, vsprintf, (char *to, const char *format, va_list arguments)) {
    return print_to_buffer(to, SIZE_MAX, format, arguments, CALLER);
}
WRAP(int, vsnprintf, (char *to, size_t capacity, const char *format, va_list arguments)) {
    return print_to_buffer(to, capacity, format, arguments, CALLER);
}

typedef int scanner(const void *source, const char *format, va_list arguments);

static int scan(scanner *real, const void *source, const char *format, va_list arguments, struct frame *caller) {
    va_list copy;
    va_copy(copy, arguments);
    int assigned = real(source, format, arguments);
    check_scanned_arguments(format, assigned, copy, caller);
    va_end(copy);
    return assigned;
}

static int scan_stream(scanner *real, FILE *stream, const char *format, va_list arguments, struct frame *caller) {
    return stream_point(CALL_fscanf, stream, caller).fails ? EOF : scan(real, stream, format, arguments, caller);
}

// Each C standard has its own set of these in glibc.
#define SCANNERS(prefix)                                                                                               \
    WRAP(int, prefix##vfscanf, (FILE * stream, const char *format, va_list arguments)) {                               \
        return scan_stream(REAL_AS(scanner *, #prefix "vfscanf"), stream, format, arguments, CALLER);                  \
    }                                                                                                                  \
    WRAP(int, prefix##fscanf, (FILE * stream, const char *format, ...)) {                                              \
        PASS_VARIADIC(format, scan_stream(REAL_AS(scanner *, #prefix "vfscanf"), stream, format, rest, CALLER));       \
    }                                                                                                                  \
    WRAP(int, prefix##scanf, (const char *format, ...)) {                                                              \
        PASS_VARIADIC(format, scan_stream(REAL_AS(scanner *, #prefix "vfscanf"), stdin, format, rest, CALLER));        \
    }                                                                                                                  \
    WRAP(int, prefix##sscanf, (const char *text, const char *format, ...)) {                                           \
        check_string(text, CALLER);                                                                                    \
        PASS_VARIADIC(format, scan(REAL_AS(scanner *, #prefix "vsscanf"), text, format, rest, CALLER));                \
    }
SCANNERS()
SCANNERS(__isoc99_)
SCANNERS(__isoc23_)
