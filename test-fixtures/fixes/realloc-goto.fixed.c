#include <stdlib.h>

int main(void) {
    int status = 1;
    char *text = malloc(16);
    if (!text) goto done;
    void *resized = realloc(text, 4096);
    if (!resized)
        free(text);
    text = resized;
    if (!text) goto done;
    status = 0;
done:
    free(text);
    return status;
}
