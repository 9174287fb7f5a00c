// Only the grown part is unset, however often and however far a block grows. What was unset before stays so.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    char *text = malloc(5), *longer = NULL;
    if (!text) return 1;
    memset(text, 0xcd, 3);
    size_t size = 5;
    for (; size < 6000; size += 125) {
        if (!(longer = realloc(text, size + 125))) return free(text), 1;
        text = longer;
        memset(text + size, 0xcd, 100);
    }
    printf("%d %d %d\n", text[2], text[5], text[size - 26]);
    if (text[3]) puts("set"); // EXPECT uninit
    if (text[110]) puts("set"); // EXPECT uninit
    if (text[size - 1]) puts("set"); // EXPECT uninit
    free(text);
    return 0;
}
