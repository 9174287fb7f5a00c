/* Pools named in ordeal.json, and one in a header that two files include, built as C89 by a Makefile. */
#include "scratch.h"
#include "vendor/slab.h"
#include <stdio.h>

char *greeting(void);

int main(void) {
    static struct slab slab;
    char *text = greeting();
    char *block = slab_get(&slab); /* TRIGGER */
    block[0] = 'a'; /* EXPECT null-deref */
    slab_put(&slab, block);
    putchar(block[0]); /* EXPECT use-after-free */
    scratch_clear();
    if (text) puts(text); /* EXPECT use-after-free */
    return 0;
}
