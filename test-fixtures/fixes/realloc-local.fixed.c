#include <stdlib.h>

int main(void) {
    char *text = malloc(16);
    if (!text) return 1;
    void *resized = realloc(text, 4096);
    if (resized == NULL) { free(text); return 1; }
    text = resized;
    free(text);
    return 0;
}
