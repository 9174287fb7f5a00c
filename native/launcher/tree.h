// The processes below the launcher. It is a subreaper, so none can leave.
#pragma once
#include <stdbool.h>
#include <sys/types.h>

// The process that a thread belongs to, or -1.
pid_t process_of(pid_t thread);

// The child of `root` that `thread` belongs to or descends from; 0 if it is not below `root`.
pid_t branch_of(pid_t thread, pid_t root);

// Visits the processes below `root`, parents first, and returns how many threads they have.
long visit_descendants(pid_t root, void (*visit)(pid_t process, void *context), void *context);

// Returns once nothing below `root` can run any more. Reaping is left to the parents.
void kill_descendants(pid_t root);

// Kills and reaps everything below the launcher.
void end_tree(void);
