// Unset bytes stay unset through copies between blocks, so the finding is at the use; or at an assignment of
// the whole structure, which gcc checks as one read.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct point { int x, y; };
struct shape { struct point corners[8]; };

int main(void) {
    struct point *points = malloc(2 * sizeof *points), *cleared = calloc(1, sizeof *cleared);
    struct shape *shapes = malloc(2 * sizeof *shapes);
    if (points && cleared && shapes) {
        points[0].x = shapes[0].corners[7].x = 1;
        memcpy(cleared, &points[0], sizeof *points);
        printf("%d\n", cleared->x);
        printf("%d\n", cleared->y); // EXPECT uninit
        points[1] = points[0]; // EXPECT uninit @small
        printf("%d\n", points[1].x);
        printf("%d\n", points[1].y); // EXPECT uninit @small
        shapes[1] = shapes[0]; // EXPECT uninit @large
        printf("%d\n", shapes[1].corners[7].x);
        printf("%d\n", shapes[1].corners[7].y); // EXPECT uninit @large
    }
    free(points);
    free(cleared);
    free(shapes);
    return 0;
}
