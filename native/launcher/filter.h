// The seccomp filter, compiled from the rules.
#pragma once

// Returns the descriptor that its notifications arrive on, or -1.
int install_filter(void);
