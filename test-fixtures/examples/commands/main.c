/* Reads commands such as "list 3", one on each line. Several of them have bugs on purpose. */
#include <stdio.h>
#include <string.h>

#include "commands.h"

static const struct {
    const char *name;
    int (*run)(int);
} commands[] = {
    {"list", list_command},
    {"matrix", matrix_command},
    {"grow", grow_command},
    {"leak", leak_command},
    {"double-free", double_free_command},
    {"segfault", segfault_command},
    {"abort", abort_command},
    {"exit", exit_command},
};

static int run_line(const char *line) {
    char name[16];
    int number = 1;
    if (sscanf(line, "%15s %d", name, &number) == EOF)
        return 0;
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(name, commands[i].name) == 0)
            return commands[i].run(number);
    return -1;
}

int main(void) {
    char line[80];
    while (fgets(line, sizeof line, stdin)) {
        if (run_line(line) != 0) {
            fprintf(stderr, "failed: %s", line);
            return 1;
        }
    }
    return ferror(stdin) ? 1 : 0;
}
