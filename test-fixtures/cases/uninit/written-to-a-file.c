// The unset number changes nothing but a file.
#include <stdio.h>
#include <stdlib.h>

struct score { int points, bonus; };

int main(void) {
    struct score *score = malloc(sizeof *score);
    FILE *file = fopen("scores.txt", "w");
    if (score && file) {
        score->points = 1;
        fprintf(file, "%d\n", score->points + score->bonus); // EXPECT uninit
    }
    free(score);
    return file && fclose(file);
}
