#include "scratch.h"
#include <string.h>

struct scratch scratch;

char *greeting(void) {
    char *text = scratch_take(6);
    return text ? strcpy(text, "hello") : 0;
}
