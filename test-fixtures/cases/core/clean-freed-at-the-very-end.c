// Constructors allocate; exit handlers and destructors free; err and _exit end the program.
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

static char *early, *late;

__attribute__((constructor)) static void begin(void) { early = malloc(4); }
__attribute__((destructor)) static void end(void) { free(early); }
static void tidy(void) { free(late); }

int main(void) {
    atexit(tidy);
    late = malloc(4);
    char *first = malloc(4);
    char *second = malloc(4);
    if (!second) err(1, "second");
    char *third = malloc(4);
    if (!third) _exit(1);
    free(first);
    free(second);
    free(third);
    return 0;
}
