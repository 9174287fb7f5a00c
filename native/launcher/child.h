// Starting the command under its restrictions.
#pragma once
#include <stdbool.h>
#include <sys/types.h>

struct child {
    pid_t pid;
    int listener; // of seccomp notifications; -1 if there are none
};

// With `own_group`, the command leads a new process group.
struct child start_child(bool own_group);
