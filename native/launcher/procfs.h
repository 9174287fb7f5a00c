// Reading /proc.
#pragma once
#include <sys/types.h>

// Opens /proc/PID/NAME for reading.
int open_proc(pid_t pid, const char *name);

// The number after `label` at the start of a later line of /proc/PID/NAME, or -1.
long proc_number(pid_t pid, const char *name, const char *label);
