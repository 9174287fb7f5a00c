// Limits on memory, tasks, file size and core dumps.
#pragma once

// For the child, before its exec.
int set_resource_limits(void);

// Measures the run if that is due, and kills it if it is over a limit. Returns the milliseconds until the next time.
int enforce_limits(void);

void note_new_task(void);
void note_written_file(const char *path);

// Reports it if a file that was lately opened for writing has reached the size limit.
void check_file_sizes(void);
