// Standard output and error are append-only memory files. The runtime has descriptors of its own for them.
#include "run.h"
#include <stdio.h>
#include <unistd.h>

// Of a longer output, the digest covers the length, this much of the start and this much of the end.
enum { DIGESTED_BYTES = 2 << 20, CHUNK_WORDS = 1024 };

struct output_marks output_mark(void) {
    return (struct output_marks){SYS(lseek, FD_STDOUT, 0, SEEK_END), SYS(lseek, FD_STDERR, 0, SEEK_END)};
}

void output_rewind(struct output_marks marks) {
    struct output_marks now = output_mark();
    if (now.out != marks.out) SYS(ftruncate, FD_STDOUT, marks.out);
    if (now.err != marks.err) SYS(ftruncate, FD_STDERR, marks.err);
}

uint64_t output_digest(int fd, long size) {
    uint64_t digest = (uint64_t)size, chunk[CHUNK_WORDS + 1];
    for (long at = 0, got; at < size; at += got) {
        if (at == DIGESTED_BYTES) at = (long)larger((uintptr_t)at, (uintptr_t)(size - DIGESTED_BYTES));
        got = SYS(pread64, fd, chunk, CHUNK_WORDS * sizeof *chunk, at);
        if (got <= 0) break;
        fill_bytes((char *)chunk + got, 0, sizeof *chunk);
        for (size_t i = 0; i * sizeof *chunk < (size_t)got; i++) digest = mix(digest, chunk[i]);
    }
    return as_key(mix(digest, 0));
}

size_t output_tail(int fd, long size, char *buffer, size_t capacity) {
    size_t wanted = size > 0 ? smaller((size_t)size, capacity) : 0;
    long got = SYS(pread64, fd, buffer, wanted, size - (long)wanted);
    return got > 0 ? (size_t)got : 0;
}

void output_show_pending(void) {
    extern EXPORT FILE libc_stdout __asm__("_IO_2_1_stdout_");
    const FILE *stream = &libc_stdout;
    if (stream->_IO_write_ptr <= stream->_IO_write_base) return;
    SYS(write, standalone ? STDOUT_FILENO : FD_STDOUT, stream->_IO_write_base,
        stream->_IO_write_ptr - stream->_IO_write_base);
}
