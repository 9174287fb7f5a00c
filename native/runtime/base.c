#include "base.h"
#include <dirent.h>
#include <fcntl.h>
#include <time.h>

size_t page_size;

size_t text_length(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

uint64_t text_hash(const char *text) {
    uint64_t hash = 0;
    while (*text) hash = mix(hash, (unsigned char)*text++);
    return hash;
}

bool starts_with(const char *text, const char *prefix) {
    while (*prefix)
        if (*text++ != *prefix++) return false;
    return true;
}

const char *path_under(const char *path, const char *folder) {
    if (!starts_with(path, folder)) return NULL;
    const char *rest = path + text_length(folder);
    return *rest == '/' || !*rest ? rest : NULL;
}

bool text_append(char *buffer, size_t capacity, const char *text) {
    size_t length = text_length(buffer);
    while (*text && length + 1 < capacity) buffer[length++] = *text++;
    buffer[length] = '\0';
    return !*text;
}

void text_append_number(char *buffer, size_t capacity, unsigned long number) {
    char digits[24], *first = digits + sizeof digits - 1;
    *first = '\0';
    do *--first = (char)('0' + number % 10);
    while (number /= 10);
    text_append(buffer, capacity, first);
}

uintptr_t parse_number(const char **cursor, unsigned base) {
    for (uintptr_t value = 0;; ++*cursor) {
        char letter = **cursor;
        unsigned digit = letter >= 'a'   ? (unsigned)(letter - 'a' + 10)
                         : letter <= '9' ? (unsigned)(letter - '0')
                                         : base;
        if (digit >= base) return value;
        value = value * base + digit;
    }
}

bool each_numbered_entry(const char *folder, bool (*visit)(int number, void *context), void *context) {
    long fd = SYS(openat, AT_FDCWD, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool going = fd >= 0;
    _Alignas(8) char buffer[1024] = {0};
    for (long size; going && (size = SYS(getdents64, fd, buffer, sizeof buffer)) > 0;) {
        for (long at = 0; going && at < size; at += ((struct dirent64 *)(buffer + at))->d_reclen) {
            const char *name = ((struct dirent64 *)(buffer + at))->d_name;
            if (*name != '.') going = visit((int)parse_number(&name, 10), context);
        }
    }
    SYS(close, fd);
    return going;
}

uint64_t clock_us(void) {
    struct timespec now = {0};
    SYS(clock_gettime, CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

void pause_ms(long milliseconds) {
    struct timespec length = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    SYS(nanosleep, &length);
}

void exit_now(int status) {
    for (;;) SYS(exit_group, status);
}

void runtime_fail(const char *cause) {
    char line[200] = "ordeal: ";
    text_append(line, sizeof line, cause);
    text_append(line, sizeof line, "\n");
    SYS(write, 2, line, text_length(line));
    if (channel) channel->overflowed = true;
    exit_now(125);
}
