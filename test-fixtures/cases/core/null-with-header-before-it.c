// Strings that keep a header before their pointer read just below NULL.
#include <stdlib.h>
static char *make(void) { char *p = calloc(1, 9); return p ? p + 1 : NULL; }
int main(void) {
    char *s = make();
    int flags = s[-1]; // EXPECT null-deref
    free(s - 1);
    return flags;
}
