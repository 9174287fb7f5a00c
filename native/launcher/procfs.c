#include "procfs.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int open_proc(pid_t pid, const char *name) {
    char path[96];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

long proc_number(pid_t pid, const char *name, const char *label) {
    int fd = open_proc(pid, name);
    if (fd < 0) return -1;
    char text[8192];
    ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    if (length < 0) return -1;
    text[length] = '\0';
    for (const char *line = text; (line = strchr(line, '\n'));)
        if (strncmp(++line, label, strlen(label)) == 0) return strtol(line + strlen(label), NULL, 10);
    return -1;
}
