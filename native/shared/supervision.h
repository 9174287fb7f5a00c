// What the launcher's supervisor and the runtime tell each other. It is the start of a lane's shared memory.
#pragma once
#include <stdint.h>

#ifdef __cplusplus
#include <atomic>
#define ATOMIC(type) std::atomic<type>
#else
#include <stdatomic.h>
#define ATOMIC(type) _Atomic(type)
#endif

// Inherited at fixed numbers, so that the runtime finds them after an exec that drops the environment.
enum {
    FD_CHANNEL = 240,
    FD_DOORBELL,
    FD_STDOUT,
    FD_STDERR,
    FD_PRELOAD,
    FD_REPORT, // the launcher's alone
};

// In the sixth argument of a call: the runtime is making it, not the program.
#define RUNTIME_MARK 0x6f726465u

// A call is impure if a fork made after it would not be a true copy of the run, or if other runs could see its effect.
struct supervision {
    ATOMIC(int32_t) keeper;      // the process that forks runs; no part of any run, and never impure
    ATOMIC(uint32_t) pure_only;  // kill whoever is about to make an impure call
    ATOMIC(uint32_t) impure;     // set before an impure call goes ahead, or its maker is killed
    ATOMIC(uint32_t) has_timers; // a timer has been armed, so a run in which everything waits may yet wake
};
