// Marking every descriptor close-on-exec does not cut the engine off from the next program.
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc == 1) {
        for (int fd = 3; fd < 1024; fd++) fcntl(fd, F_SETFD, FD_CLOEXEC);
        return execl(argv[0], argv[0], "again", (char *)NULL) != 0;
    }
    int *counter = malloc(sizeof *counter); // TRIGGER
    *counter = 0; // EXPECT null-deref
    free(counter);
    return 0;
}
