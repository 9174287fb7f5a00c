// The program's own strdup and getline are the ones that run.
#include <stdlib.h>

char *strdup(const char *text) {
    size_t size = 1;
    while (text[size - 1]) size++;
    char *copy = malloc(size);
    for (size_t i = 0; copy && i < size; i++) copy[i] = text[i];
    return copy;
}

int getline(char *line, int limit) { return limit > 0 ? line[0] = 0 : -1; }

inline int twice(int value) { return 2 * value; }

int main(void) {
    char line[4];
    char *copy = strdup("text");
    free(copy);
    free(realloc(calloc(0, 0), 0));
    if (calloc((size_t)-1, 8)) return 1;
    return twice(getline(line, 4));
}
