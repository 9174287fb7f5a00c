// The unset byte is read inside libc, and the overrun that follows from the fill is no second finding.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    char *name = malloc(16), *line = malloc(32);
    if (name && line) {
        memcpy(name, "abc", 3);
        printf("%s\n", name); // EXPECT uninit
        strcat(line, "x"); // EXPECT uninit
    }
    free(name);
    free(line);
    return 0;
}
