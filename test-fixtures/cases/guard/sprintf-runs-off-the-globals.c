// The write reaches unmapped memory before sprintf returns its length.
#include <stdio.h>

static char label[16];

int main(void) {
    sprintf(label, "%4000000d", 1); // EXPECT overrun
    return label[0] != ' ';
}
