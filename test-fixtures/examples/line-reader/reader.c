#include "reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Small, so that short files take every path. */
enum { CHUNK = 8 };

struct reader {
    int fd;
    size_t length;
    char *pending;
};

struct reader *reader_open(const char *path) {
    int fd = open(path, O_RDONLY);
    if (fd < 0)
        return NULL;
    struct reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        close(fd);
        return NULL;
    }
    reader->fd = fd;
    return reader;
}

/* Returns how many bytes were added, or -1. */
static ssize_t fill(struct reader *reader) {
    char *larger = realloc(reader->pending, reader->length + CHUNK);
    if (!larger)
        return -1;
    reader->pending = larger;
    ssize_t got;
    do
        got = read(reader->fd, larger + reader->length, CHUNK);
    while (got < 0 && errno == EINTR);
    if (got > 0)
        reader->length += got;
    return got;
}

/* Hands out the first `length` pending bytes, and drops the `ending` bytes after them. */
static int take(struct reader *reader, size_t length, size_t ending, char **line) {
    *line = malloc(length + 1);
    if (!*line)
        return -1;
    memcpy(*line, reader->pending, length);
    (*line)[length] = '\0';
    reader->length -= length + ending;
    memmove(reader->pending, reader->pending + length + ending, reader->length);
    return 1;
}

int reader_next(struct reader *reader, char **line) {
    size_t at = 0;
    for (;;) {
        for (; at < reader->length; at++)
            if (reader->pending[at] == '\n')
                return take(reader, at, 1, line);
        ssize_t got = fill(reader);
        if (got < 0)
            return -1;
        if (got == 0)
            return at > 0 ? take(reader, at, 0, line) : 0;
    }
}

void reader_close(struct reader *reader) {
    close(reader->fd);
    free(reader->pending);
    free(reader);
}
