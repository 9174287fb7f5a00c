// The reader is a system program; the parent waits for it without having closed the pipe.
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    int ends[2];
    if (pipe(ends)) exit(1);
    pid_t child = fork();
    if (child < 0) exit(1);
    if (child == 0) {
        if (dup2(ends[0], 0) < 0) _exit(1);
        close(ends[1]);
        execlp("cat", "cat", (char *)NULL);
        _exit(1);
    }
    close(ends[0]);
    char *message = malloc(8); // TRIGGER
    if (message) close(ends[1]);
    waitpid(child, NULL, 0); // EXPECT hang
    free(message);
    return 0;
}
