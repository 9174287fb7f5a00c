// The only copies of the pointer are what an earlier call left where quit now has its redzones.
#include <stdlib.h>
#include <string.h>

static char *tree;

static void walk(void) {
    char *copies[256];
    for (int i = 64; i < 192; i++) copies[i] = tree;
    tree = copies[64];
}

static void quit(void) {
    char a[600], b[600], c[600], d[600];
    memset(a, 0, 600), memset(b, 0, 600), memset(c, 0, 600), memset(d, 0, 600);
    tree = NULL;
    exit(0);
}

int main(void) {
    tree = malloc(24); // EXPECT leak
    walk();
    quit();
}
