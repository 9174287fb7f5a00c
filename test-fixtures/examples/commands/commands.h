#ifndef COMMANDS_H
#define COMMANDS_H

/* Each command takes the number that follows its name, and returns 0, or -1 if it ran out of memory. */
int list_command(int count);
int matrix_command(int size);
int grow_command(int count);
int leak_command(int size);
int double_free_command(int size);
int segfault_command(int address);
int abort_command(int limit);
int exit_command(int status);

#endif
