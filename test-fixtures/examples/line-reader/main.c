/* Prints the longest line of each file. It is correct, whichever call fails. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "reader.h"

static int print_longest(const char *path) {
    struct reader *reader = reader_open(path);
    if (!reader)
        return -1;
    char *longest = NULL;
    char *line;
    int status;
    while ((status = reader_next(reader, &line)) == 1) {
        if (!longest || strlen(line) > strlen(longest)) {
            free(longest);
            longest = line;
        } else {
            free(line);
        }
    }
    if (status == 0 && printf("%s: %s\n", path, longest ? longest : "") < 0)
        status = -1;
    free(longest);
    reader_close(reader);
    return status;
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (print_longest(argv[i]) != 0) {
            perror(argv[i]);
            return 1;
        }
    }
    return 0;
}
