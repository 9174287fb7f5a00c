#include <stdlib.h>
#include <stdio.h>

int main(void) {
    char *text = malloc(16);
    if (!text) return 1;
    void *resized = realloc(text, 4096);
    if (!resized) {
        perror("realloc");
        free(text);
        exit(EXIT_FAILURE);
    }
    text = resized;
    text[0] = 0;
    free(text);
    return 0;
}
