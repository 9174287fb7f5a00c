// The seccomp filter, compiled from the rules.
#pragma once
#include <stdbool.h>

// Returns the descriptor that its notifications arrive on, or -1.
int install_filter(void);

// Whether a call that the supervisor has received waits for its answer even if a handled signal comes (Linux 5.19).
bool received_calls_ignore_signals(void);
