#include "words.h"
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

_Noreturn void die(const char *subject) {
    perror(subject);
    exit(127);
}

char *format(const char *pattern, ...) {
    va_list values;
    char *text;
    va_start(values, pattern);
    if (vasprintf(&text, pattern, values) < 0) die("ordeal-cc");
    va_end(values);
    return text;
}

void add(struct words *list, const char *word) {
    list->items = reallocarray(list->items, list->count + 2, sizeof *list->items);
    if (!list->items) die("ordeal-cc");
    list->items[list->count++] = (char *)word;
    list->items[list->count] = NULL;
}

void add_all(struct words *list, struct words more) {
    for (size_t i = 0; i < more.count; i++) add(list, more.items[i]);
}

bool matches_any(struct words patterns, const char *word) {
    for (size_t i = 0; i < patterns.count; i++)
        if (fnmatch(patterns.items[i], word, 0) == 0) return true;
    return false;
}

char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "re");
    struct stat status;
    if (!file) return NULL;
    if (fstat(fileno(file), &status) != 0) die(path);
    char *bytes = calloc((size_t)status.st_size + 1, 1);
    if (!bytes) die(path);
    *size = fread(bytes, 1, (size_t)status.st_size, file);
    fclose(file);
    return bytes;
}

void write_file(const char *path, const char *bytes, size_t size) {
    FILE *file = fopen(path, "we");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) die(path);
}
