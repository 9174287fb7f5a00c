#include <stdio.h>
#include <stdlib.h>

int main(void) {
    FILE *file = fopen("main.c", "r");
    if (!file) return 1;
    char *line = malloc(80);
    if (!line) { return 1; }
    free(line);
    fclose(file);
    return 0;
}
