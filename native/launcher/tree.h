// The processes below the launcher. It is a subreaper, so none can leave.
#pragma once
#include <stdbool.h>
#include <sys/types.h>

struct process {
    pid_t pid;
    pid_t thread; // one that still runs, if any does: the first may have left by pthread_exit
};

// Whether /proc offers what a walk down the tree needs.
bool can_list_children(void);

// False for a zombie.
bool is_running(pid_t thread);

// The process that a thread belongs to, or -1.
pid_t process_of(pid_t thread);

// The child of `root` that `thread` belongs to or descends from; 0 if it is not below `root`.
pid_t branch_of(pid_t thread, pid_t root);

// Visits the processes below `root`, parents first, and returns how many threads they have.
long visit_descendants(pid_t root, void (*visit)(struct process process, void *context), void *context);

// Returns once nothing below `root` can run any more. Reaping is left to the parents.
void kill_descendants(pid_t root);

// Kills and reaps everything below the launcher.
void end_tree(pid_t command);
