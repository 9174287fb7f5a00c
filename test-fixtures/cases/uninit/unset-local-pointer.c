// An unset local holds a pattern, not whatever an earlier call left on the stack, so it fails in every run.
#include <stdio.h>

static int number = 1;

static void leave_a_good_pointer(void) {
    int *pointer = &number;
    printf("%d\n", *pointer);
}

static void use_an_unset_pointer(void) {
    int *pointer;
    printf("%d\n", *pointer); // EXPECT crash
}

int main(void) {
    leave_a_good_pointer();
    use_an_unset_pointer();
    return 0;
}
