#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int is_keyword(const char *word) {
    char lowered[32];
    if (strlen(word) > sizeof lowered) return 0;
    strcpy(lowered, word); // EXPECT overrun
    return lowered[0] == 'i';
}

void label(char *out, size_t out_size, const char *name) {
    if (out_size == 0) return;
    strncpy(out, name, out_size);
    out[out_size] = '\0'; // EXPECT overrun
}

void clear(int *values, size_t count) {
    memset(values, 0, count * sizeof(long)); // EXPECT overrun
}

int element(const int *values, size_t count, size_t index) {
    if (index > count) return -1;
    return values[index]; // EXPECT overrun
}

int payload_sum(const uint8_t *packet, size_t size) {
    int sum = 0;
    for (size_t i = 0; size > 0 && i < packet[0]; i++)
        sum += packet[1 + i]; // EXPECT overrun
    return sum;
}

char *grow(char *buf, size_t len) {
    return realloc(buf, len + 1); // EXPECT invalid-free
}

void split_at_colon(const char *text) {
    char *colon = strchr(text, ':');
    if (colon) memset(colon, 0, 1); // EXPECT const-write
}
