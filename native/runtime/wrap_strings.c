// The compiler does not check inside libc, so these check the ranges that libc's memory and string functions touch.
#include "access.h"
#include "wrap.h"
#include <string.h>

WRAP(void *, memcpy, (void *to, const void *from, size_t size)) {
    check_copy(to, from, size, CALLER);
    copy_bytes(to, from, size);
    return to;
}
ALIAS(memmove, memcpy);
ALIAS(__asan_memcpy, memcpy);
ALIAS(__asan_memmove, memcpy);

WRAP(void *, mempcpy, (char *to, const void *from, size_t size)) {
    check_copy(to, from, size, CALLER);
    copy_bytes(to, from, size);
    return to + size;
}

WRAP(void, bcopy, (const void *from, void *to, size_t size)) {
    check_copy(to, from, size, CALLER);
    copy_bytes(to, from, size);
}

WRAP(void *, memset, (void *to, int value, size_t size)) {
    check_range(to, size, ACCESS_WRITE, CALLER);
    fill_bytes(to, value, size);
    return to;
}
ALIAS(__asan_memset, memset);

WRAP(void, bzero, (void *to, size_t size)) {
    check_range(to, size, ACCESS_WRITE, CALLER);
    fill_bytes(to, 0, size);
}
ALIAS(explicit_bzero, bzero);

WRAP(int, memcmp, (const void *a, const void *b, size_t size)) {
    check_range(a, size, ACCESS_READ, CALLER);
    check_range(b, size, ACCESS_READ, CALLER);
    return REAL(memcmp)(a, b, size);
}
ALIAS(bcmp, memcmp);

WRAP(void *, memchr, (const char *bytes, int value, size_t size)) {
    char *found = REAL(memchr)(bytes, value, size);
    check_range(bytes, found ? (size_t)(found - bytes) + 1 : size, ACCESS_READ, CALLER);
    return found;
}

WRAP(void *, memrchr, (const char *bytes, int value, size_t size)) {
    char *found = REAL(memrchr)(bytes, value, size);
    const char *lowest = found ? found : bytes;
    check_range(lowest, size - (size_t)(lowest - bytes), ACCESS_READ, CALLER);
    return found;
}

WRAP(void *, memmem, (const char *bytes, size_t size, const void *part, size_t part_size)) {
    char *found = REAL(memmem)(bytes, size, part, part_size);
    check_range(part, part_size, ACCESS_READ, CALLER);
    check_range(bytes, found ? (size_t)(found - bytes) + part_size : size, ACCESS_READ, CALLER);
    return found;
}

WRAP(void *, memccpy, (void *to, const char *from, int last, size_t size)) {
    const char *found = REAL(memchr)(from, last, size);
    check_copy(to, from, found ? (size_t)(found - from) + 1 : size, CALLER);
    return REAL(memccpy)(to, from, last, size);
}

WRAP(size_t, strlen, (const char *text)) { return check_string(text, CALLER); }
WRAP(size_t, strnlen, (const char *text, size_t limit)) { return check_bounded_string(text, limit, CALLER); }

static char *put_string(char *to, const char *from, size_t limit, struct frame *caller) {
    size_t length = check_bounded_string(from, limit, caller);
    check_range(to, length + 1, ACCESS_WRITE, caller);
    copy_bytes(to, from, length);
    to[length] = '\0';
    return to + length;
}

WRAP(char *, stpcpy, (char *to, const char *from)) { return put_string(to, from, SIZE_MAX, CALLER); }

WRAP(char *, strcpy, (char *to, const char *from)) {
    put_string(to, from, SIZE_MAX, CALLER);
    return to;
}

WRAP(char *, strcat, (char *to, const char *from)) {
    put_string(to + check_string(to, CALLER), from, SIZE_MAX, CALLER);
    return to;
}

WRAP(char *, strncat, (char *to, const char *from, size_t limit)) {
    put_string(to + check_string(to, CALLER), from, limit, CALLER);
    return to;
}

#define PADDED_COPY(name)                                                                                              \
    WRAP(char *, name, (char *to, const char *from, size_t size)) {                                                    \
        check_bounded_string(from, size, CALLER);                                                                      \
        check_range(to, size, ACCESS_WRITE, CALLER);                                                                   \
        return REAL(name)(to, from, size);                                                                             \
    }
PADDED_COPY(strncpy)
PADDED_COPY(stpncpy)

// A comparison reads only as far as the first difference.
static void check_comparison(const char *a, const char *b, size_t limit, char ignored_bits, struct frame *caller) {
    if (!is_user_call(caller)) return;
    // Overlaps the cache misses, of which libc's first vector read may have one more.
    __builtin_prefetch(a + 31);
    __builtin_prefetch(b + 31);
    __builtin_prefetch(shadow_of((uintptr_t)a));
    __builtin_prefetch(shadow_of((uintptr_t)b));
    size_t same = 0;
    while (same < limit && a[same] && b[same] && !((a[same] ^ b[same]) & ~ignored_bits)) same++;
    check_range(a, smaller(same + 1, limit), ACCESS_READ, caller);
    check_range(b, smaller(same + 1, limit), ACCESS_READ, caller);
}

#define COMPARISONS(whole, bounded, ignored_bits)                                                                      \
    WRAP(int, whole, (const char *a, const char *b)) {                                                                 \
        check_comparison(a, b, SIZE_MAX, ignored_bits, CALLER);                                                        \
        return REAL(whole)(a, b);                                                                                      \
    }                                                                                                                  \
    WRAP(int, bounded, (const char *a, const char *b, size_t limit)) {                                                 \
        check_comparison(a, b, limit, ignored_bits, CALLER);                                                           \
        return REAL(bounded)(a, b, limit);                                                                             \
    }
COMPARISONS(strcmp, strncmp, 0)
COMPARISONS(strcasecmp, strncasecmp, 'a' ^ 'A')

// A search reads as far as what it found.
static char *searched(const char *text, char *found, size_t found_size, struct frame *caller) {
    if (found)
        check_range(text, (size_t)(found - text) + found_size, ACCESS_READ, caller);
    else if (is_user_call(caller))
        check_string(text, caller);
    return found;
}

WRAP(char *, strchr, (const char *text, int letter)) { return searched(text, REAL(strchr)(text, letter), 1, CALLER); }
WRAP(char *, strchrnul, (const char *text, int letter)) {
    return searched(text, REAL(strchrnul)(text, letter), 1, CALLER);
}

WRAP(char *, strrchr, (const char *text, int letter)) {
    check_string(text, CALLER);
    return REAL(strrchr)(text, letter);
}

WRAP(char *, strstr, (const char *text, const char *part)) {
    return searched(text, REAL(strstr)(text, part), check_string(part, CALLER), CALLER);
}

WRAP(char *, strcasestr, (const char *text, const char *part)) {
    return searched(text, REAL(strcasestr)(text, part), check_string(part, CALLER), CALLER);
}

WRAP(char *, strpbrk, (const char *text, const char *letters)) {
    check_string(letters, CALLER);
    return searched(text, REAL(strpbrk)(text, letters), 1, CALLER);
}

#define SPAN(name)                                                                                                     \
    WRAP(size_t, name, (const char *text, const char *letters)) {                                                      \
        check_string(letters, CALLER);                                                                                 \
        size_t length = REAL(name)(text, letters);                                                                     \
        check_range(text, length + 1, ACCESS_READ, CALLER);                                                            \
        return length;                                                                                                 \
    }
SPAN(strspn)
SPAN(strcspn)

static char *next_token(char *text, const char *separators, char **rest, struct frame *caller) {
    char *start = text ? text : *rest, *token = LIBC(strtok_r)(text, separators, rest);
    check_range(start, larger((size_t)(*rest - start), 1), ACCESS_READ, caller);
    return token;
}

WRAP(char *, strtok_r, (char *text, const char *separators, char **rest)) {
    return next_token(text, separators, rest, CALLER);
}

// Kept here, the position is no root, and so hides no leak of the text.
WRAP(char *, strtok, (char *text, const char *separators)) {
    static char *rest;
    return next_token(text, separators, &rest, CALLER);
}

WRAP(char *, strsep, (char **rest, const char *separators)) {
    if (*rest) check_range(*rest, LIBC(strcspn)(*rest, separators) + 1, ACCESS_READ, CALLER);
    return REAL(strsep)(rest, separators);
}

WRAP(void, perror, (const char *text)) {
    if (text) check_string(text, CALLER);
    REAL(perror)(text);
}

WRAP(int, strcoll, (const char *a, const char *b)) {
    check_comparison(a, b, SIZE_MAX, 0, CALLER);
    return REAL(strcoll)(a, b);
}

WRAP(void, qsort, (void *items, size_t count, size_t size, void *compare)) {
    check_range(items, count * size, ACCESS_OVERWRITE, CALLER);
    REAL(qsort)(items, count, size, compare);
}
