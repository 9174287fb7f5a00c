// Checks the ranges that libc touches for numbers, times and wide strings.
#include "access.h"
#include "wrap.h"
#include <stdarg.h>
#include <wchar.h>

// A number is read as far as the first character that is not part of it.
#define NUMBER(type, name, parameters, ...)                                                                            \
    WRAP(type, name, parameters) {                                                                                     \
        char *stop = (char *)text;                                                                                     \
        type value = REAL(name)(text, &stop, ##__VA_ARGS__);                                                           \
        check_range(text, (size_t)(stop - text) + 1, ACCESS_READ, CALLER);                                             \
        if (end) *end = stop;                                                                                          \
        return value;                                                                                                  \
    }
NUMBER(long, strtol, (const char *text, char **end, int base), base)
NUMBER(unsigned long, strtoul, (const char *text, char **end, int base), base)
NUMBER(double, strtod, (const char *text, char **end))
NUMBER(float, strtof, (const char *text, char **end))
ALIAS(strtoll, strtol);
ALIAS(strtoull, strtoul);
// What those four become under _GNU_SOURCE or C23, from glibc 2.38.
NUMBER(long, __isoc23_strtol, (const char *text, char **end, int base), base)
NUMBER(unsigned long, __isoc23_strtoul, (const char *text, char **end, int base), base)
ALIAS(__isoc23_strtoll, __isoc23_strtol);
ALIAS(__isoc23_strtoull, __isoc23_strtoul);

WRAP(double, atof, (const char *text)) {
    char *stop;
    double value = REAL(strtod)(text, &stop);
    check_range(text, (size_t)(stop - text) + 1, ACCESS_READ, CALLER);
    return value;
}

WRAP(long, atol, (const char *text)) {
    char *stop;
    long value = REAL(strtol)(text, &stop, 10);
    check_range(text, (size_t)(stop - text) + 1, ACCESS_READ, CALLER);
    return value;
}
ALIAS(atoi, atol);
ALIAS(atoll, atol);

WRAP(size_t, wcslen, (const wchar_t *text)) {
    size_t length = REAL(wcslen)(text);
    check_range(text, (length + 1) * sizeof *text, ACCESS_READ, CALLER);
    return length;
}

WRAP(wchar_t *, wcscpy, (wchar_t * to, const wchar_t *from)) {
    check_copy(to, from, (REAL(wcslen)(from) + 1) * sizeof *from, CALLER);
    return REAL(wcscpy)(to, from);
}

WRAP(wchar_t *, wcscat, (wchar_t * to, const wchar_t *from)) {
    check_copy(to + REAL(wcslen)(to), from, (REAL(wcslen)(from) + 1) * sizeof *from, CALLER);
    return REAL(wcscat)(to, from);
}

WRAP(wchar_t *, wcsncpy, (wchar_t * to, const wchar_t *from, size_t count)) {
    check_range(to, count * sizeof *to, ACCESS_WRITE, CALLER);
    return REAL(wcsncpy)(to, from, count);
}

WRAP(wchar_t *, wmemmove, (wchar_t * to, const wchar_t *from, size_t count)) {
    check_copy(to, from, count * sizeof *to, CALLER);
    return REAL(wmemmove)(to, from, count);
}
ALIAS(wmemcpy, wmemmove);

WRAP(wchar_t *, wmemset, (wchar_t * to, wchar_t letter, size_t count)) {
    check_range(to, count * sizeof *to, ACCESS_WRITE, CALLER);
    return REAL(wmemset)(to, letter, count);
}

static int print_wide(wchar_t *to, size_t capacity, const wchar_t *format, va_list arguments, struct frame *caller) {
    int length = LIBC(vswprintf)(to, capacity, format, arguments);
    if (length >= 0) check_range(to, ((size_t)length + 1) * sizeof *to, ACCESS_WRITE, caller);
    return length;
}

WRAP(int, swprintf, (wchar_t * to, size_t capacity, const wchar_t *format, ...)) {
    PASS_VARIADIC(format, print_wide(to, capacity, format, rest, CALLER));
}

#define CONVERSION(name, letter_bytes)                                                                                 \
    WRAP(size_t, name, (void *to, const void *from, size_t capacity)) {                                                \
        size_t length = REAL(name)(to, from, capacity);                                                                \
        if (to && length != SIZE_MAX)                                                                                  \
            check_range(to, smaller(length + 1, capacity) * (letter_bytes), ACCESS_WRITE, CALLER);                     \
        return length;                                                                                                 \
    }
CONVERSION(mbstowcs, sizeof(wchar_t))
CONVERSION(wcstombs, 1)

WRAP(size_t, strftime, (char *to, size_t capacity, const char *format, const void *time)) {
    size_t length = REAL(strftime)(to, capacity, format, time);
    if (length) check_range(to, length + 1, ACCESS_WRITE, CALLER);
    return length;
}

static char *filled(char *text, struct frame *caller) {
    if (text) check_range(text, text_length(text) + 1, ACCESS_WRITE, caller);
    return text;
}

WRAP(char *, ctime_r, (const void *time, char *to)) { return filled(REAL(ctime_r)(time, to), CALLER); }
WRAP(char *, asctime_r, (const void *time, char *to)) { return filled(REAL(asctime_r)(time, to), CALLER); }
WRAP(char *, inet_ntop, (int family, const void *address, char *to, unsigned capacity)) {
    return filled(REAL(inet_ntop)(family, address, to, capacity), CALLER);
}
