// A lane's shared memory: the server writes jobs, the runtime writes events. Its twins are in server/src/engine.
#pragma once
#include "supervision.h"
#include <stdint.h>

enum {
    CHANNEL_MAGIC = 0x4f524431,
    SETUP_BYTES = 1 << 16,
    JOB_BYTES = 16 << 20,
    LOG_BYTES = 128 << 20,
    TABLE_BYTES = 128 << 20,
    TABLE_BUCKETS = 8192,
    FORMAT_SUMS = 16,
    PROBE_SIGNAL = 62,
};

enum family { FAMILY_ALLOC = 1, FAMILY_THREAD = 2, FAMILY_IO = 4, FAMILY_PROCESS = 8 };

enum job_mode { MODE_PLAIN, MODE_SWEEP, MODE_REPLAY };

enum job_flag {
    JOB_PURE = 1, // end at the first impure call; such a job may start from the first point instead of from main
    JOB_ROLLBACK = 2,
    JOB_SURVEY = 4,           // list the sites
    JOB_COMPARE_OUTPUT = 8,   // look for silent failures
    JOB_ONLY_LISTED = 16,     // a persistent failure spares sites that are not among the job's keys
    JOB_STOP_AT_FAILURE = 32, // trap for a debugger
    JOB_BATCH = 64,           // a sweep of a driver's calls: each run tells all its faults, and none is confirmed
    JOB_POOL_REDZONES = 128,
    JOB_DIRTY_POOLS = 256, // fresh pool blocks get the fill too
};

enum fence { FENCE_NONE, FENCE_ALIGNED, FENCE_END, FENCE_START };

// Keys are hashes of 52 bits, so that they are numbers to JavaScript. They are the same in every lane.
struct job {
    uint32_t mode, flags, families, fill;
    uint32_t fence, grace_ms;
    uint64_t fence_stack; // 0: a sample of every stack's blocks
    uint32_t perturb_module, perturb_offset, perturb_fill;
    uint32_t input_size;
    uint64_t plain_digest, plain_stderr_size, trap_signature;
    uint32_t plan_size, key_count;
    uint32_t watch, padding; // the word whose stores are followed: see holders.h
    // Then the plan, sorted by site and occurrence; the keys of muted signatures and listed sites; the input.
};

enum outcome { OUTCOME_UNTRIED, OUTCOME_TRIED, OUTCOME_NEEDS_REPLAY, OUTCOME_SKIPPED };

struct plan_entry {
    uint64_t site;
    uint32_t occurrence;
    uint16_t persistent, outcome;
};

#define NO_PLAN_INDEX UINT32_MAX

enum event_type { EVENT_MODULE = 1, EVENT_STACK, EVENT_SITE, EVENT_FAULT, EVENT_SAMPLE, EVENT_RUN_END };

struct event_header {
    ATOMIC(uint32_t) size; // with this header; a multiple of 8
    ATOMIC(uint32_t) type; // written last
};

struct module_event {
    uint32_t id, path_size; // then the path
};

struct code_address {
    uint32_t module, offset; // one past the instruction, as a return address is
};

struct stack_event {
    uint64_t key;
    uint32_t id, depth; // then the addresses, innermost first
};

struct site_event {
    uint64_t key;
    uint32_t stack, call, count, pure_count;
};

enum fault_kind {
    FAULT_LEAK,
    FAULT_UNFREED,
    FAULT_FD_LEFT_OPEN,
    FAULT_FD_CLOSED,
    FAULT_OVERRUN,
    FAULT_UNDERRUN,
    FAULT_USE_AFTER_FREE,
    FAULT_DOUBLE_FREE,
    FAULT_INVALID_FREE,
    FAULT_UNWRITTEN_READ,
    FAULT_NULL_DEREF,
    FAULT_SIGNAL,
    FAULT_STACK_OVERFLOW,
    FAULT_ABORT_CALL,
    FAULT_ASSERTION,
    FAULT_STRAY_SIGNAL,
    FAULT_OUTPUT_DIFFERS,
    FAULT_OWN_MALLOC,
    FAULT_DEBUG_STOP, // `count` is the path of forks to the process that a debugger would stop in
    FAULT_CONST_WRITE,
    FAULT_STASH,      // `count` is the global or thread-local word that leads to the holder
    FAULT_LATE_USE,   // of a borrowed buffer, after its call
    FAULT_KEPT,       // the store to the watched word
    FAULT_NOT_CALLED, // a precondition does not hold, or the named function is defined nowhere
    FAULT_SITE,       // in a batch: `signature` is its key, and `size` its call
    FAULT_NO_POOL_REDZONES,
    FAULT_UNSEEN_POOL_BLOCK,
    FAULT_UNSEARCHED, // leaks could not be looked for
};

enum fault_flag {
    FAULT_WRITE = 1,
    FAULT_FATAL = 2,
    FAULT_DAMAGE = 4, // guard bytes were found changed, so the stack is not the culprit's
    FAULT_CALL = 8,   // the bad address was jumped to
};

enum region { REGION_UNKNOWN, REGION_HEAP, REGION_STACK, REGION_GLOBAL, REGION_POOL, REGION_BORROWED };

struct fault_event {
    uint64_t signature;
    uint64_t size;  // of the object, or of all the lost blocks
    int64_t offset; // from the object's start, or the bad address
    uint64_t count; // bytes accessed, blocks lost, or the signal
    uint32_t kind, flags, region;
    uint32_t stack, block_stack, free_stack;
    uint32_t returns; // how many frames of block_stack handed the block on in the return register; or whose buffer
    uint32_t last_failed_stack, plan_index;
    uint32_t holder; // the word that keeps the pointer: see holders.h
    char name[96];   // of the variable, or the asserted expression
};

struct sample_event {
    uint32_t thread, stack;
};

enum run_flag { RUN_FAULTED = 1, RUN_STOPPED = 2, RUN_HANDED_OVER = 4, RUN_IMPURE = 8 };

struct run_end_event {
    uint64_t stdout_digest, stderr_digest, stderr_size;
    uint64_t allocations, frees, bytes, calls;
    uint8_t format_sums[FORMAT_SUMS];
    uint32_t plan_index, wait_status, flags;
    uint32_t stdout_tail, stderr_tail;
    uint32_t job_us; // since the keeper took the job; then the two tails
};

// The run in progress. A lane has one at a time.
struct run {
    ATOMIC(uint32_t) serial;
    ATOMIC(int32_t) pid;
    ATOMIC(uint32_t) in_place;   // it will be rolled back
    ATOMIC(uint32_t) plan_index; // set when its call has failed
    ATOMIC(uint32_t) sleep_credit_ms, sleeps;
    ATOMIC(uint32_t) failing_family; // while the failure persists
    ATOMIC(uint32_t) first_failed_stack, last_failed_stack, failed_allocation;
    ATOMIC(uint32_t) faulted, news;
    ATOMIC(uint64_t) allocations, frees, bytes, calls;
    ATOMIC(uint8_t) format_sums[FORMAT_SUMS]; // see format.c
};

// Lock-free, because any process may be killed at any moment.
struct table {
    ATOMIC(uint32_t) used, padding;
    ATOMIC(uint32_t) buckets[TABLE_BUCKETS];
    char nodes[TABLE_BYTES];
};

struct channel {
    struct supervision supervision;
    uint32_t magic, prebuilt;
    uint64_t job_began_us;
    struct run run;
    ATOMIC(uint32_t) end_sweep, stopped_serial, probe_wanted, final_probe; // the server's requests
    ATOMIC(uint32_t) job_active, resigned, log_used, overflowed;
    // NUL-ended strings: the private temporary folder, $HOME, the library to preload, the code roots, "", redirections.
    char setup[SETUP_BYTES];
    char job[JOB_BYTES];
    char log[LOG_BYTES];
    struct table stacks;  // as long-lived as the lane
    struct table per_job; // sites and signatures
};
