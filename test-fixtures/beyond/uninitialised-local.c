#include <stdio.h>

int main(void) {
    int flag;
    puts(flag == 12345 ? "set" : "clear");
    return 0;
}
