#include <stdlib.h>
#include <string.h>

#include "map.h"

static int smaller(int a, int b) {
    return a < b ? a : b;
}

int map_solve(struct map *map) {
    /* For two rows at a time: the side of the largest square whose last cell is in column x - 1. */
    int *above = calloc(map->width + 1, sizeof *above);
    if (!above)
        return -1;
    int *sides = calloc(map->width + 1, sizeof *sides);
    if (!sides) {
        free(above);
        return -1;
    }
    int best = 0, left = 0, top = 0;
    for (int y = 0; y < map->height; y++) {
        for (int x = 0; x < map->width; x++) {
            int side = smaller(sides[x], smaller(above[x], above[x + 1])) + 1;
            sides[x + 1] = map->rows[y][x] == OBSTACLE ? 0 : side;
            if (sides[x + 1] > best) {
                best = side;
                left = x + 1 - side;
                top = y + 1 - side;
            }
        }
        memcpy(above, sides, (map->width + 1) * sizeof *sides);
    }
    for (int y = top; y < top + best; y++)
        memset(map->rows[y] + left, FILLED, best);
    free(sides);
    free(above);
    return 0;
}
