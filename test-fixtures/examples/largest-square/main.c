/* Prints a map with its largest empty square filled in. It is correct, whichever call fails. */
#include <stdio.h>

#include "map.h"

static int print_map(const struct map *map) {
    for (int y = 0; y < map->height; y++)
        if (puts(map->rows[y]) == EOF)
            return -1;
    return 0;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: largest-square MAP\n", stderr);
        return 2;
    }
    struct map *map = map_load(argv[1]);
    if (!map) {
        fputs("map error\n", stderr);
        return 1;
    }
    int failed = map_solve(map) != 0 || print_map(map) != 0;
    map_free(map);
    if (failed)
        perror(argv[1]);
    return failed;
}
