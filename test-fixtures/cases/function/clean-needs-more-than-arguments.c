// Each of these works for its real callers, and would fail on a careless made-up input.
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int first_of(const int *values, size_t count) {
    assert(count > 0);
    return values[0];
}

unsigned brightness(const uint8_t *rgb, size_t count) {
    unsigned sum = 0;
    for (size_t i = 0; i < count; i++) sum += rgb[3 * i] + rgb[3 * i + 1] + rgb[3 * i + 2];
    return sum;
}

static int *slots;

int slots_open(void) { return (slots = calloc(4, sizeof *slots)) != NULL; }
void slots_count(const char *text) { slots[*text & 3]++; }

struct header { size_t length; };
size_t boxed_length(const char *box) { return ((const struct header *)box)[-1].length; }

void name_free(char *name) { free(name); }

extern int elsewhere(int);
int needs_another_file(int value) { return elsewhere(value); }
