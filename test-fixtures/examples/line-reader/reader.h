#ifndef READER_H
#define READER_H

struct reader;

/* Returns NULL, with errno set, if the file cannot be opened. */
struct reader *reader_open(const char *path);

/* Returns 1 and a line that the caller frees, 0 at the end of the file, or -1 with errno set. */
int reader_next(struct reader *reader, char **line);

void reader_close(struct reader *reader);

#endif
