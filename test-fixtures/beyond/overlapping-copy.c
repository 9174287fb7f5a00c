#include <string.h>

int main(int argc, char **argv) {
    char text[16] = "overlapping";
    memcpy(text + argc, text, 7 + argc);
    return 0;
}
