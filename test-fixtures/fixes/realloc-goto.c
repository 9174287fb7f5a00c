#include <stdlib.h>

int main(void) {
    int status = 1;
    char *text = malloc(16);
    if (!text) goto done;
    text = realloc(text, 4096);
    if (!text) goto done;
    status = 0;
done:
    free(text);
    return status;
}
