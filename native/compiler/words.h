// Lists of words, as commands are. The process is short-lived, so nothing is freed.
#pragma once
#include <stdbool.h>
#include <stddef.h>

// `items` ends with NULL once it has a word.
struct words {
    char **items;
    size_t count;
};

_Noreturn void die(const char *subject);
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
void add(struct words *list, const char *word);
void add_all(struct words *list, struct words more);
struct words joined(struct words first, struct words second);
bool matches_any(struct words patterns, const char *word);

// The contents with a NUL after them, or NULL.
char *read_file(const char *path, size_t *size);
void write_file(const char *path, const char *bytes, size_t size);
char *with_extension(const char *path, const char *extension);

// The exit status.
int run(struct words command, bool quietly);
