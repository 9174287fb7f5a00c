#include <stdlib.h>

int main(void) {
    char *text = malloc(16);
    if (!text) return 1;
    text = (char *)realloc(text, 4096);
    if (text == NULL) { return 1; }
    free(text);
    return 0;
}
