// A stream in memory has no device to fail. An assertion may come some failed calls after the one that it checks.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

static void log_step(void) { free(malloc(1)); }

int main(void) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return 1;
    fputs("hi", stream);
    fflush(stream);
    char first = text[0];
    fclose(stream);
    free(text);
    log_step();
    char *block = malloc(8);
    log_step();
    assert(block); // NOTE abort
    free(block);
    return first != 'h';
}
