// Which system calls stop for the supervisor, and who judges them.
#pragma once
#include "call.h"

enum purpose {
    GUARD = 1,        // matters to confinement
    TOUCH = 2,        // may change a file
    IMPURE = 4,       // always impure
    MAYBE_IMPURE = 8, // its judge decides
    TIMER = 16,
    MISSING = 32, // the filter answers ENOSYS, which callers have a fallback for
};

// Compares the masked low half of an argument with a value. A test without a mask is unused.
struct test {
    uint8_t argument;
    bool differs;
    uint32_t mask, value;
};

// Positions of arguments. They count from 1, so that 0 stands for none.
struct operands {
    uint8_t fd, path, flags;
    uint8_t new_fd, new_path;
    uint8_t target; // a process, an IPC object or an address
    bool nofollow;
};

enum { TESTS_PER_RULE = 2, MAX_RULES = 192 };

struct rule {
    const char *name;
    int number;
    unsigned purposes;
    struct verdict (*judge)(struct call *call);
    struct operands at;
    struct test tests[TESTS_PER_RULE];
};

// Fills `active` with the rules that the options call for, by number and then by priority. Returns how many.
size_t active_rules(const struct rule *active[MAX_RULES]);

// The first active rule that matches, or NULL.
const struct rule *find_rule(const struct seccomp_data *data);
