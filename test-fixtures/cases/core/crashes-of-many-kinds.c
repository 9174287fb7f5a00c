#include <stdlib.h>

static void work(void) {}

int main(void) {
    void *a = malloc(1), *b = malloc(1), *c = malloc(1), *d = malloc(1);
    void (*action)(void) = a ? work : NULL;
    action(); // EXPECT null-deref|crash
    char writable[] = "text", *text = b ? writable : "text";
    text[0] = 'T'; // EXPECT crash
    int number = 0, *wild = c ? &number : (int *)0x4141414141414141;
    number = *wild; // EXPECT crash
    if (!d) __builtin_trap(); // EXPECT crash
    free(a);
    free(b);
    free(c);
    free(d);
    return number;
}
