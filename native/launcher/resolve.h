// Finds the real path that a caller's path names, as the kernel will.
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>

enum last_step {
    FOLLOW_LINK,
    KEEP_LINK,  // unless a slash comes after it
    NAME_ITSELF // the folder's entry, whatever it is
};

struct place {
    char path[PATH_MAX];
    int error;      // the way to it is broken; nothing else is set
    bool exists;    // `status` is set
    bool anonymous; // a pipe, a socket, a memfd, or a file whose last name is gone
    struct stat status;
};

// A relative `path` starts at the thread's descriptor `fd`, or AT_FDCWD. An empty one names `fd` itself.
void resolve(pid_t thread, int fd, const char *path, enum last_step last_step, struct place *place);
