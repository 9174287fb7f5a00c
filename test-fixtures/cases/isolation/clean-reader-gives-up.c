// When the child gives up, SIGPIPE ends the parent, as it does in any pipeline.
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    int ends[2];
    static char page[1 << 17];
    if (pipe(ends)) exit(1);
    pid_t child = fork();
    if (child < 0) exit(1);
    close(ends[!child]);
    if (child == 0) {
        char *buffer = malloc(sizeof page);
        while (buffer && read(ends[0], buffer, sizeof page) > 0) {}
        _exit(!buffer);
    }
    ssize_t written = write(ends[1], page, sizeof page);
    close(ends[1]);
    waitpid(child, NULL, 0);
    return written < 0;
}
