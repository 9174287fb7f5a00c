// Writes a file as it allocates, and renames it at the end. Only a replay is true to it.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    FILE *journal = fopen("journal.tmp", "w");
    if (!journal) return 1;
    int failed = 0;
    for (int i = 0; i < 1200 && !failed; i++) {
        char *entry = malloc(32);
        failed = !entry;
        if (entry) fwrite(entry, 1, (size_t)sprintf(entry, "entry %d\n", i), journal);
        free(entry);
    }
    fclose(journal);
    return failed ? remove("journal.tmp"), 1 : rename("journal.tmp", "journal.txt");
}
