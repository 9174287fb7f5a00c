/* Linked into a program under AddressSanitizer: runs main with no failure, then with the Nth call failing, for each N. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_SECONDS = 20 };

static long doomed;
static long *calls;

#define FAILABLE(type, name, parameters, arguments, failure, error) \
    type __real_##name parameters;                                  \
    type __wrap_##name parameters {                                 \
        if (++*calls != doomed)                                     \
            return __real_##name arguments;                         \
        errno = error;                                              \
        return failure;                                             \
    }

FAILABLE(void *, malloc, (size_t size), (size), NULL, ENOMEM)
FAILABLE(void *, calloc, (size_t count, size_t size), (count, size), NULL, ENOMEM)
FAILABLE(void *, realloc, (void *block, size_t size), (block, size), NULL, ENOMEM)
FAILABLE(char *, strdup, (const char *text), (text), NULL, ENOMEM)
FAILABLE(ssize_t, getline, (char **line, size_t *size, FILE *file), (line, size, file), -1, ENOMEM)
FAILABLE(FILE *, fopen, (const char *path, const char *mode), (path, mode), NULL, EMFILE)
FAILABLE(int, open, (const char *path, int flags, mode_t mode), (path, flags, mode), -1, EMFILE)
FAILABLE(ssize_t, read, (int fd, void *buffer, size_t size), (fd, buffer, size), -1, EIO)
FAILABLE(int, puts, (const char *text), (text), EOF, ENOSPC)

int __real_main(int argc, char **argv);

/* Stale pointers in dead frames would hide leaks. */
__attribute__((no_sanitize_address)) static void wipe_stack(void) {
    char frames[1 << 16];
    explicit_bzero(frames, sizeof frames);
}

int __wrap_main(int argc, char **argv) {
    calls = mmap(NULL, sizeof *calls, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (long total = 0; doomed <= total; doomed++) {
        *calls = 0;
        lseek(STDIN_FILENO, 0, SEEK_SET);
        pid_t child = fork();
        if (child == 0) {
            alarm(HANG_SECONDS);
            int status = __real_main(argc, argv);
            wipe_stack();
            return status;
        }
        int status;
        if (child < 0 || waitpid(child, &status, 0) != child)
            _exit(1);
        if (WIFSIGNALED(status))
            fprintf(stderr, "SUMMARY: AddressSanitizer: signal-%d\n", WTERMSIG(status));
        if (doomed == 0) {
            total = *calls;
            fputs("END OF THE PLAIN RUN\n", stderr);
        }
    }
    _exit(0);
}
