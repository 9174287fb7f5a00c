// Forty points lead into one loop, which spends its time in a function that has a loop of its own.
#include <stdlib.h>

static int weigh(int value) {
    int sum = 0;
    for (int i = 0; i < 3; i++) sum += value;
    return sum;
}

static void step(void) {
    char *block = malloc(1); // TRIGGER
    int left = 4;
    while (left > 0) { // EXPECT hang
        left -= weigh(block != NULL);
    }
    free(block);
}

#define TEN step(), step(), step(), step(), step(), step(), step(), step(), step(), step()

int main(void) {
    TEN;
    return 0;
}
