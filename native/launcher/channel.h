// The launcher's side of a lane's shared memory. Without a channel there is no keeper and nothing is impure.
#pragma once
#include <stdbool.h>
#include <sys/types.h>

void open_channel(void);
bool is_keeper(pid_t thread);

// The process whose descendants are the run: the keeper, or else the launcher.
pid_t run_root(void);

// Returns whether the impure call may go ahead.
bool note_impure(void);
void note_timer(void);
