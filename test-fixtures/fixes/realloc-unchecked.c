#include <stdlib.h>

int main(void) {
    char *text = malloc(16);
    if (!text) return 1;
    text = realloc(text, 4096);
    text[0] = 0;
    free(text);
    return 0;
}
