// Each run starts from the files as the user has them, whatever it does to them and however it names them.
// SETUP: mkdir -p data/deep && printf 1 > data/deep/count && printf x > data/old && ln -s data/deep shortcut
// RUN: clean-rewrites-its-data.c -- "$PWD/data/deep/count"
#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void check(int holds) { assert(holds); }

int main(int argc, char **argv) {
    check(argc == 2 && access("data/old", F_OK) == 0 && access("moved", F_OK) != 0);
    int fd = open(argv[1], O_RDWR);
    if (fd < 0) exit(1);
    char *count = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (count == MAP_FAILED) exit(1);
    check(*count == '1');
    *count = '2';
    int status = system("rm data/old && grep -q 2 shortcut/count && mv data moved");
    check(status <= 0);
    free(malloc(1));
    return 0;
}
