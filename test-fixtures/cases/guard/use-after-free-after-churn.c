#include <stdio.h>
#include <stdlib.h>

int main(void) {
    FILE *file = fopen("/dev/null", "r");
    char *old = calloc(24, 1);
    free(old);
    for (int i = 0; i < 5000; i++) free(malloc(24));
    int value = old ? old[3] : 0; // EXPECT use-after-free
    if (!file) return 1;
    fclose(file);
    fclose(file); // EXPECT use-after-free|double-free
    return value;
}
