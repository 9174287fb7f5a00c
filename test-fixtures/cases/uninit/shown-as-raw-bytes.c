// A structure's padding may go into a file. A buffer's unset tail may not go to standard output.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct record { char tag; long value; };

int main(void) {
    struct record *record = malloc(sizeof *record);
    char *buffer = malloc(16);
    FILE *file = tmpfile();
    if (record && buffer && file) {
        record->tag = 'a';
        record->value = 1;
        struct record copy = *record;
        fwrite(record, sizeof *record, 1, file);
        fwrite(&copy, sizeof copy, 1, file);
        memcpy(buffer, "hello\n", 6);
        if (write(STDOUT_FILENO, buffer, 16) < 0) perror("write"); // EXPECT uninit
    }
    free(record);
    free(buffer);
    return file && fclose(file);
}
