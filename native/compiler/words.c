#include "words.h"
#include <fcntl.h>
#include <fnmatch.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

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

struct words joined(struct words first, struct words second) {
    struct words both = {0};
    add_all(&both, first);
    add_all(&both, second);
    return both;
}

char *with_extension(const char *path, const char *extension) {
    const char *dot = strrchr(basename(path), '.');
    return format("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, extension);
}

int run(struct words command, bool quietly) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (quietly) posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    int status;
    if (posix_spawn(&child, command.items[0], &actions, NULL, command.items, environ) != 0) die(command.items[0]);
    if (waitpid(child, &status, 0) < 0) die(command.items[0]);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
