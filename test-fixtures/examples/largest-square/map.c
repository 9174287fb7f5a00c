#include "map.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_HEIGHT = 10000 };

static char *read_line(FILE *file) {
    char *line = NULL;
    size_t capacity = 0;
    if (getline(&line, &capacity, file) < 0) {
        free(line);
        return NULL;
    }
    line[strcspn(line, "\r\n")] = '\0';
    return line;
}

static struct map *map_new(FILE *file) {
    char *header = read_line(file);
    if (!header)
        return NULL;
    int height = atoi(header);
    free(header);
    if (height <= 0 || height > MAX_HEIGHT)
        return NULL;
    struct map *map = malloc(sizeof *map);
    if (!map)
        return NULL;
    map->height = height;
    map->rows = calloc(height, sizeof *map->rows);
    if (!map->rows) {
        free(map);
        return NULL;
    }
    return map;
}

static int read_rows(struct map *map, FILE *file) {
    for (int y = 0; y < map->height; y++) {
        char *row = map->rows[y] = read_line(file);
        if (!row)
            return -1;
        int width = strspn(row, (char[]){EMPTY, OBSTACLE, '\0'});
        if (y == 0)
            map->width = width;
        if (width == 0 || width != map->width || row[width] != '\0')
            return -1;
    }
    return 0;
}

struct map *map_load(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    struct map *map = map_new(file);
    if (map && read_rows(map, file) != 0) {
        map_free(map);
        map = NULL;
    }
    fclose(file);
    return map;
}

void map_free(struct map *map) {
    for (int y = 0; y < map->height; y++)
        free(map->rows[y]);
    free(map->rows);
    free(map);
}
