#ifndef MAP_H
#define MAP_H

enum { EMPTY = '.', OBSTACLE = 'o', FILLED = 'x' };

struct map {
    int width;
    int height;
    char **rows;
};

/* A map's file holds its height, then its rows. Returns NULL if it is malformed or cannot be read. */
struct map *map_load(const char *path);
void map_free(struct map *map);

/* Fills the largest square that has no obstacle. Returns -1 if memory runs out. */
int map_solve(struct map *map);

#endif
