// A system call that waits for the supervisor, and the answers that it can be given.
#pragma once
#include "kernel.h"
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { MARK_POSITION = 6 };

struct call {
    const struct rule *rule;
    const struct seccomp_data *data;
    pid_t thread;
    bool marked; // made by the runtime, not the program
    bool doomed; // impure in a run that must stay pure; its maker is killed, and nothing is recorded
};

struct verdict {
    enum { PROCEED, ANSWER, HAND_OVER } action;
    long value; // the result or negated errno; or the supervisor's descriptor to hand over and close
    bool close_on_exec;
    int signal_afterwards;
};

struct verdict proceed(void);
// The call is not made, and returns `value`.
struct verdict answer(long value);
// The call fails as it would have without confinement.
struct verdict fail_with(int error);
// The call returns a copy of `fd`, or fails with errno if that is negative.
struct verdict hand_over(int fd, int open_flags);
// The call fails because of confinement, and the report says so.
struct verdict deny(struct call *call, int error, const char *subject, ...) __attribute__((format(printf, 3, 4)));

void mark_impure(struct call *call);

// Positions count from 1; position 0 gives 0.
uint64_t argument(const struct call *call, int position);
int int_argument(const struct call *call, int position);

// These reach into the caller's memory, and return 0 or an errno.
int write_memory(const struct call *call, uint64_t address, const void *from, size_t size);
int read_memory(const struct call *call, uint64_t address, void *into, size_t size);
int read_string(const struct call *call, uint64_t address, char *into, size_t size);
