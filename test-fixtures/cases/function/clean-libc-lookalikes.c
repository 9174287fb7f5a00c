// Correct functions whose lengths are limits, cover two pointers, or say nothing about the output.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void *my_memcpy(void *dst, const void *src, size_t n) {
    for (size_t i = 0; i < n; i++) ((char *)dst)[i] = ((const char *)src)[i];
    return dst;
}

int my_strncmp(const char *s1, const char *s2, size_t n) {
    size_t i = 0;
    while (s1[i] && s1[i] == s2[i] && i < n) i++;
    return i == n ? 0 : s1[i] - s2[i];
}

char *my_strcat(char *dst, const char *src) {
    strcpy(dst + strlen(dst), src);
    return dst;
}

size_t my_strlcpy(char *dst, const char *src, size_t size) {
    size_t i = 0;
    for (; size && src[i] && i < size - 1; i++) dst[i] = src[i];
    if (size) dst[i] = '\0';
    return strlen(src);
}

char *my_substr(const char *s, unsigned start, size_t len) {
    char *part = malloc(len + 1);
    if (!part) return NULL;
    memcpy(part, s + start, len);
    part[len] = '\0';
    return part;
}

void to_hex(const uint8_t *in, char *out, size_t n) {
    for (size_t i = 0; i < n; i++) {
        *out++ = "0123456789abcdef"[in[i] >> 4];
        *out++ = "0123456789abcdef"[in[i] & 15];
    }
    *out = '\0';
}

void write_digits(unsigned n, char *buf) {
    do *buf++ = (char)('0' + n % 10);
    while (n /= 10);
    *buf = '\0';
}

void add_newline(char *s) { strcat(s, "\n"); }

void scramble(const uint8_t *key, uint8_t *data, size_t len) {
    for (size_t i = 0; i < len; i++) data[i] ^= key[i % 32];
}
