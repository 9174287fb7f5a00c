// RUN: --timeout 1 hang-on-some-inputs.c
#include <stddef.h>

size_t count_fields(const char *text) {
    size_t count = 0;
    while (*text) // EXPECT hang @spin
        if (*text == ',') count++; // EXPECT hang @spin
        else text++; // EXPECT hang @spin
    return count;
}
