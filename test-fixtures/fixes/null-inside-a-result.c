#include <stdlib.h>

struct box {
    char *text;
};

static char *lookup(void) {
    char *text = malloc(1);
    if (text) text[0] = 0;
    return text;
}

int main(void) {
    struct box box = {lookup()};
    int status = box.text[0];
    free(box.text);
    return status;
}
