// Sleeping is not hanging: a program that backs off gets its time, and a failure that it waits out comes to an end.
#include "run.h"
#include "wrap.h"
#include <time.h>

enum { SKIPPED_SLEEPS = 1000, CREDITED_SLEEPS = 16, MAX_CREDIT_MS = 60000, RETRIES = 20, RETRY_MS = 1000 };

static bool has_read_clock;
static PER_THREAD unsigned retries;
static PER_THREAD uint64_t retry_ms;

// True if the sleep can be left out: the program is alone, and has no clock to tell by.
static bool before_sleep(uint64_t milliseconds) {
    if (!engaged) return false;
    static unsigned skipped;
    struct run *run = &channel->run;
    bool skips =
        job.mode != MODE_PLAIN && !channel->supervision.impure && !has_read_clock && skipped++ < SKIPPED_SLEEPS;
    if (failed_since_sleep) {
        retry_ms += skips ? 0 : milliseconds;
        if (++retries >= RETRIES || retry_ms >= RETRY_MS) run->failing_family = 0;
    }
    failed_since_sleep = false;
    if (!skips && (job.mode == MODE_PLAIN || failure_injected()) && run->sleeps++ < CREDITED_SLEEPS)
        run->sleep_credit_ms = (uint32_t)smaller(run->sleep_credit_ms + milliseconds, MAX_CREDIT_MS);
    return skips;
}

static bool before_timed_sleep(const struct timespec *length) {
    bool is_valid = length && length->tv_sec >= 0 && length->tv_nsec >= 0 && length->tv_nsec < 1000000000;
    return is_valid &&
           before_sleep(smaller((uint64_t)length->tv_sec, MAX_CREDIT_MS) * 1000 + (uint64_t)length->tv_nsec / 1000000);
}

WRAP(unsigned, sleep, (unsigned seconds)) { return before_sleep(seconds * 1000UL) ? 0 : REAL(sleep)(seconds); }

WRAP(int, usleep, (unsigned microseconds)) {
    return before_sleep(microseconds / 1000) ? 0 : REAL(usleep)(microseconds);
}

WRAP(int, nanosleep, (const struct timespec *length, struct timespec *left)) {
    return before_timed_sleep(length) ? 0 : REAL(nanosleep)(length, left);
}

WRAP(int, clock_nanosleep, (clockid_t clock, int flags, const struct timespec *length, struct timespec *left)) {
    return !flags && before_timed_sleep(length) ? 0 : REAL(clock_nanosleep)(clock, flags, length, left);
}

#define CLOCK(type, name, parameters, arguments)                                                                       \
    WRAP(type, name, parameters) {                                                                                     \
        has_read_clock = true;                                                                                         \
        return CALL_REAL(name, arguments);                                                                             \
    }
CLOCK(time_t, time, (time_t * result), (result))
CLOCK(int, gettimeofday, (void *result, void *zone), (result, zone))
CLOCK(int, clock_gettime, (clockid_t clock, struct timespec *result), (clock, result))
CLOCK(int, timespec_get, (struct timespec * result, int base), (result, base))
