// The branch on never-written heap bytes changes nothing that can be seen from outside.
#include <stdlib.h>

int main(void) {
    int *flag = malloc(sizeof *flag);
    volatile int count = 0;
    if (flag && *flag) count++;
    free(flag);
    return 0;
}
