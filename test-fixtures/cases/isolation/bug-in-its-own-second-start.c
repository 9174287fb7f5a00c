// The program executes itself with an empty environment, and leaves a daemon behind.
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc > 1) {
        char *block = malloc(8); // TRIGGER
        block[0] = 0; // EXPECT null-deref
        free(block);
        return 0;
    }
    if (fork() == 0) {
        setsid();
        for (;;) pause();
    }
    pid_t child = fork();
    if (child == 0) _exit(execve(argv[0], (char *[]){argv[0], "again", NULL}, (char *[]){NULL}));
    if (child > 0) waitpid(child, NULL, 0);
    return 0;
}
