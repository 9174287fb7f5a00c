// Setting a bit-field counts as writing the bytes that it shares with others. Those further on stay unset.
#include <stdio.h>
#include <stdlib.h>

struct flags { unsigned open : 1, level : 6; int size; unsigned dirty : 1, wide : 12; };

int main(void) {
    struct flags *flags = malloc(sizeof *flags);
    if (!flags) return 1;
    flags->open = 1;
    flags->level = 3;
    printf("%d %d\n", flags->open, flags->level);
    if (flags->dirty) // EXPECT uninit
        puts("dirty");
    free(flags);
    return 0;
}
