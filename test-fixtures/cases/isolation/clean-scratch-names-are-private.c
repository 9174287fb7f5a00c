// Each run must find none of what the others made.
#include <fcntl.h>
#include <semaphore.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void fresh(int worked) {
    if (!worked && (errno == EEXIST || errno == EACCES)) *(volatile int *)0 = 0;
    if (!worked) exit(1);
}

int main(void) {
    fresh(mkdir("made", 0700) == 0);
    fresh(open("made/inner", O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0);
    fresh(chmod("made", 0) == 0);
    fresh(open("/tmp/ordeal-case-fixed-name", O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0);
    if (utimensat(AT_FDCWD, "/tmp/ordeal-case-fixed-name", NULL, 0)) __builtin_trap();
    fresh(shm_open("/ordeal-case", O_CREAT | O_EXCL | O_RDWR, 0600) >= 0);
    fresh(sem_open("/ordeal-case", O_CREAT | O_EXCL, 0600, 1) != SEM_FAILED);
    free(malloc(1));
    return 0;
}
