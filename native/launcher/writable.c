#include "writable.h"

#include "options.h"
#include <string.h>

const char *const HARMLESS_DEVICES[] = {"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
                                        "/dev/tty",  "/dev/ptmx", "/dev/pts",  NULL};

bool is_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length] || length == 1);
}

bool is_harmless_device(const char *path) {
    for (const char *const *device = HARMLESS_DEVICES; *device; device++)
        if (is_within(path, *device)) return true;
    return false;
}

bool is_writable(const char *path) {
    for (size_t i = 0; i < options.writable_count; i++)
        if (is_within(path, options.writable[i])) return true;
    return false;
}

bool is_in_writable_folder(const char *path) {
    for (size_t i = 0; i < options.writable_count; i++)
        if (is_within(path, options.writable[i]) && strcmp(path, options.writable[i]) != 0) return true;
    return false;
}
