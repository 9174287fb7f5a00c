// Streams: opening, closing, reading and writing.
#include "access.h"
#include "wrap.h"
#include <errno.h>
#include <fcntl.h>

enum { STREAM_ERROR_SEEN = 0x20, STREAM_IS_FILE = 0x2000 }; // _IO_ERR_SEEN, which ferror tests, and _IO_IS_FILEBUF

// As fileno, which would set errno. Negative for a stream in memory.
static int descriptor_of(const FILE *stream) { return stream->_flags & STREAM_IS_FILE ? stream->_fileno : -1; }

struct point stream_point(enum call call, FILE *stream, struct frame *caller) {
    // Complaints are let through, so that a program can say what went wrong.
    if (stream == stderr) return (struct point){0};
    check_range(stream, 1, ACCESS_OVERWRITE, caller);
    // A stream in memory has no device that could fail.
    if (stream && call != CALL_getline && descriptor_of(stream) < 0) return point_pass(caller);
    struct point point = point_reach(call, caller);
    if (point.fails && stream) stream->_flags |= STREAM_ERROR_SEEN;
    return point;
}

// libc's own read of a NULL stream faults, but a failed call would not get that far.
static bool stream_fails(enum call call, FILE *stream, struct frame *caller) {
    return stream && stream_point(call, stream, caller).fails;
}

static FILE *opened(FILE *stream, struct point point) {
    if (stream) descriptor_opened(stream->_fileno, point.stack);
    return stream;
}

static enum path_use use_of(const char *mode) {
    if (*mode == 'w') return PATH_CREATE;
    return *mode == 'a' || mode[1] == '+' || (mode[1] && mode[2] == '+') ? PATH_MODIFY : PATH_READ;
}

WRAP(FILE *, fopen, (const char *path, const char *mode)) {
    struct point point = point_reach(CALL_fopen, CALLER);
    if (point.fails) return NULL;
    path = REDIRECT(path, use_of(mode));
    return opened(RESTARTED_UNLESS(is_named_pipe(path), REAL(fopen)(path, mode)), point);
}
ALIAS(fopen64, fopen);

WRAP(FILE *, freopen, (const char *path, const char *mode, FILE *stream)) {
    return REAL(freopen)(REDIRECT(path, use_of(mode)), mode, stream);
}
ALIAS(freopen64, freopen);

WRAP(FILE *, fdopen, (int fd, const char *mode)) {
    return point_reach(CALL_fdopen, CALLER).fails ? NULL : REAL(fdopen)(fd, mode);
}

// libc's would use /tmp, whatever TMPDIR says.
WRAP(FILE *, tmpfile, (void)) {
    if (!engaged) return REAL(tmpfile)();
    struct point point = point_reach(CALL_tmpfile, CALLER);
    int fd = point.fails ? -1 : LIBC(open)(setup.temporary, O_TMPFILE | O_RDWR, 0600);
    return fd < 0 ? NULL : opened(REAL(fdopen)(fd, "w+"), point);
}
ALIAS(tmpfile64, tmpfile);

WRAP(int, fclose, (FILE * stream)) {
    struct point point = stream ? stream_point(CALL_fclose, stream, CALLER) : (struct point){0};
    if (stream) descriptor_closed(descriptor_of(stream));
    freeing_for = point.stack;
    int result = stream_close(stream, CALLER);
    freeing_for = 0;
    if (!point.fails) return result;
    errno = EIO;
    return EOF;
}

WRAP(int, fflush, (FILE * stream)) { return stream_fails(CALL_fflush, stream, CALLER) ? EOF : REAL(fflush)(stream); }

WRAP(int, fseek, (FILE * stream, long offset, int whence)) {
    return stream_fails(CALL_fseek, stream, CALLER) ? -1 : REAL(fseek)(stream, offset, whence);
}
ALIAS(fseeko, fseek);
ALIAS(fseeko64, fseek);

WRAP(size_t, fread, (void *to, size_t size, size_t count, FILE *stream)) {
    if (size && count && stream_fails(CALL_fread, stream, CALLER)) return 0;
    size_t got = REAL(fread)(to, size, count, stream);
    check_range(to, got * size, ACCESS_WRITE, CALLER);
    return got;
}

WRAP(size_t, __fread_chk, (void *to, size_t capacity, size_t size, size_t count, FILE *stream)) {
    return size && count && stream_fails(CALL_fread, stream, CALLER)
               ? 0
               : REAL(__fread_chk)(to, capacity, size, count, stream);
}

WRAP(char *, fgets, (char *to, int capacity, FILE *stream)) {
    char *line = stream_fails(CALL_fgets, stream, CALLER) ? NULL : REAL(fgets)(to, capacity, stream);
    if (line) check_range(line, text_length(line) + 1, ACCESS_WRITE, CALLER);
    return line;
}

WRAP(char *, __fgets_chk, (char *to, size_t room, int capacity, FILE *stream)) {
    return stream_fails(CALL_fgets, stream, CALLER) ? NULL : REAL(__fgets_chk)(to, room, capacity, stream);
}

WRAP(int, fgetc, (FILE * stream)) { return stream_fails(CALL_fgetc, stream, CALLER) ? EOF : REAL(fgetc)(stream); }
ALIAS(getc, fgetc);
WRAP(int, getchar, (void)) { return stream_fails(CALL_fgetc, stdin, CALLER) ? EOF : REAL(fgetc)(stdin); }

WRAP(size_t, fwrite, (const void *from, size_t size, size_t count, FILE *stream)) {
    check_range(from, size * count, output_access(stream == stdout), CALLER);
    return size && count && stream_fails(CALL_fwrite, stream, CALLER) ? 0 : REAL(fwrite)(from, size, count, stream);
}

WRAP(int, fputs, (const char *text, FILE *stream)) {
    check_string(text, CALLER);
    return stream_fails(CALL_fputs, stream, CALLER) ? EOF : REAL(fputs)(text, stream);
}

WRAP(int, puts, (const char *text)) {
    check_string(text, CALLER);
    return stream_fails(CALL_fputs, stdout, CALLER) ? EOF : REAL(puts)(text);
}

WRAP(int, fputc, (int letter, FILE *stream)) {
    return stream_fails(CALL_fputc, stream, CALLER) ? EOF : REAL(fputc)(letter, stream);
}
ALIAS(putc, fputc);
WRAP(int, putchar, (int letter)) {
    return stream_fails(CALL_fputc, stdout, CALLER) ? EOF : REAL(fputc)(letter, stdout);
}
