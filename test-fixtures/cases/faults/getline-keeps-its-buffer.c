// getline has made its buffer by the time that the read fails.
#include <stdio.h>
#include <stdlib.h>
static int first_length(FILE *file) {
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length = getline(&line, &capacity, file); // EXPECT leak TRIGGER
    if (length < 0) return -1;
    free(line);
    return (int)length;
}
int main(void) {
    FILE *file = fopen("getline-keeps-its-buffer.c", "r");
    if (!file) return 1;
    int length = first_length(file);
    fclose(file);
    return length < 0;
}
