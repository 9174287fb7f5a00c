// The first access lies well beyond the first pages.
#include <stdlib.h>

struct table { char rows[1 << 20]; int count; };

int main(void) {
    struct table *table = malloc(sizeof *table); // TRIGGER
    table->count = 0; // EXPECT null-deref
    free(table);
    return 0;
}
