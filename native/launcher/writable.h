// Which real paths the command may write to.
#pragma once
#include <stdbool.h>

// Devices, and a folder of them, that may be opened for writing but not changed. Ends with NULL.
extern const char *const HARMLESS_DEVICES[];

bool is_within(const char *path, const char *folder);
bool is_harmless_device(const char *path);
// Whether the file's contents and attributes may change.
bool is_writable(const char *path);
// Whether the name may be made or removed, which changes the folder that holds it.
bool is_in_writable_folder(const char *path);
