// Interposing libc. A wrapper has a C name of its own, so that no declaration or macro in libc's headers concerns it.
#pragma once
#include "run.h"
#include <stdio.h>
#pragma GCC visibility push(hidden)

#define WRAP(type, name, parameters)                                                                                   \
    EXPORT type wrap_##name parameters __asm__(#name);                                                                 \
    type wrap_##name parameters

// Another exported name for a wrapper in this file.
#define ALIAS(name, original)                                                                                          \
    EXPORT __typeof__(wrap_##original) wrap_##name __asm__(#name) __attribute__((alias(#original)))

// A signal can interrupt a call that waits for the supervisor, where the kernel alone would never have said EINTR.
#define RESTARTED_UNLESS(may_block, call)                                                                              \
    ({                                                                                                                 \
        int errno_before = errno;                                                                                      \
        __typeof__(call) outcome;                                                                                      \
        do errno = 0, outcome = (call);                                                                                \
        while (errno == EINTR &&                                                                                       \
               (long)outcome == _Generic(outcome, FILE * : 0, unsigned                                                 \
                                         : -1U, default                                                                \
                                         : -1) &&                                                                      \
               !(may_block));                                                                                          \
        if (!errno) errno = errno_before;                                                                              \
        outcome;                                                                                                       \
    })
#define RESTARTED(call) RESTARTED_UNLESS(false, call)

// A call that fails with -1, and one that also yields a descriptor. BLOCKS says that it can really be interrupted.
enum { PROMPT, BLOCKS };
#define FAILABLE(type, name, call, blocks, parameters, arguments)                                                      \
    WRAP(type, name, parameters) {                                                                                     \
        return point_reach(CALL_##call, CALLER).fails ? -1 : RESTARTED_UNLESS(blocks, CALL_REAL(name, arguments));     \
    }
#define OPENER(name, call, blocks, parameters, arguments)                                                              \
    WRAP(int, name, parameters) {                                                                                      \
        struct point point = point_reach(CALL_##call, CALLER);                                                         \
        return point.fails ? -1                                                                                        \
                           : descriptor_opened(RESTARTED_UNLESS(blocks, CALL_REAL(name, arguments)), point.stack);     \
    }

// The body of a variadic wrapper: `call` may use the further arguments as `rest`.
#define PASS_VARIADIC(last, call)                                                                                      \
    va_list rest;                                                                                                      \
    va_start(rest, last);                                                                                              \
    int result_of_call = call;                                                                                         \
    va_end(rest);                                                                                                      \
    return result_of_call

struct real {
    const char *name;
    void *address;
};
void *real_resolve(struct real *real);
// Done once, ahead of all runs.
void reals_resolve_all(void);

#define REAL_AS(type, symbol)                                                                                          \
    ({                                                                                                                 \
        static struct real real __attribute__((section("reals"), used, aligned(8))) = {symbol, NULL};                  \
        (type)(LIKELY(real.address) ? real.address : real_resolve(&real));                                             \
    })
// libc's version of a function that is wrapped in this file, or of one that a header declares.
#define REAL(name) REAL_AS(__typeof__(&wrap_##name), #name)
#define CALL_REAL(name, arguments) REAL(name) arguments // NOLINT(bugprone-macro-parentheses): they bring their own
#define LIBC(name) REAL_AS(__typeof__(&(name)), #name)

// wrap_stdio.c: checks the stream, and sets its error flag if the call is to fail.
struct point stream_point(enum call call, FILE *stream, struct frame *caller);
// wrap_descriptors.c
bool write_fails(int fd, struct frame *caller);
int opened_pair(int result, int *ends, struct point point, struct frame *caller);
// wrap_handouts.c
int stream_close(FILE *stream, struct frame *caller);

// paths.c: where a path that the program names lies in its private view. `buffer` has PATH_MAX bytes.
enum path_use { PATH_READ, PATH_CREATE, PATH_MODIFY };
const char *path_redirect(const char *path, enum path_use use, char *buffer, struct frame *caller);
#define REDIRECT(path, use) path_redirect(path, use, (char[4096]){0}, CALLER)
// Opening one waits for the other end.
bool is_named_pipe(const char *path);
// A name of shared memory or of a semaphore, as a file in the private temporary folder.
const char *path_of_shared_object(const char *prefix, const char *name, char *buffer);

#pragma GCC visibility pop
