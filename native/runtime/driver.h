// Calls the functions of a file that has no main. server/src/functions/encode.ts is the twin of these records.
#pragma once
#include "run.h"
#pragma GCC visibility push(hidden)

enum { MAX_ARGUMENTS = 16 };

enum argument_kind { ARGUMENT_VALUE, ARGUMENT_BUFFER, ARGUMENT_END, ARGUMENT_DESCRIPTOR, ARGUMENT_STREAM };
enum buffer_flag { BUFFER_CONST = 1, BUFFER_KEPT = 2, BUFFER_TAKEN = 4 };

struct argument {
    uint64_t value; // the bits to pass; a buffer's size; for an end, the position of its buffer
    uint32_t kind, flags;
    uint32_t contents, contents_size; // an offset into the job's input; the rest of a buffer is zeroes
};

struct invocation {
    uint16_t function, argument_count;
    uint32_t layout; // FENCE_NONE, FENCE_END or FENCE_START
    struct argument arguments[];
};

// A job's input starts with one of these for each entry of a batch, or with just one. They hold offsets.
struct trial {
    uint32_t invocation, follower; // the second is 0, or is made once the first one's buffers are gone
};

// driver.c
extern bool driving;
// Whether a run of a batch is to fail this call. It has no survey, so it also counts the sites.
bool driver_reach(uint64_t site, enum call call, uint32_t stack);
void driver_tell_sites(void);

// borrowed.c: a follower's buffers have the slots from MAX_ARGUMENTS on.
extern struct range borrowed_area;
void borrowed_start(void);
char *borrowed_lend(unsigned slot, const struct argument *argument, enum fence layout, const char *contents);
// Takes the buffers away, but for those that the function may keep.
void borrowed_recall(void);
void borrowed_reset(void);
// The position of the argument that this points into or just past, if the function may not keep it; else -1.
int borrowed_position(uintptr_t address);
// Empty unless the buffer is lent and writable.
struct range borrowed_output(unsigned slot);
// False if the access is within a buffer that is lent, or near none.
bool borrowed_describe(uintptr_t start, size_t size, struct fault_event *fault);
void borrowed_describe_page_fault(uintptr_t address, struct fault_event *fault);
void borrowed_describe_free(uintptr_t address, struct fault_event *fault);
void borrowed_check_guards(void);

#pragma GCC visibility pop
