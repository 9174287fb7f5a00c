// Sleeping is not hanging: a program that backs off gets its time, and a failure that it waits out comes to an end.
#include "run.h"
#include "wrap.h"
#include <errno.h>
#include <sys/time.h>
#include <time.h>

enum { SKIPPED_SLEEPS = 1000, CREDITED_SLEEPS = 16, MAX_CREDIT_MS = 60000, RETRIES = 20, RETRY_MS = 1000 };

static bool has_read_clock;
static PER_THREAD unsigned retries;
static PER_THREAD uint64_t retry_ms;

static void count_retry(uint64_t milliseconds) {
    if (!failed_since_sleep) return;
    failed_since_sleep = false;
    retry_ms += milliseconds;
    if (++retries >= RETRIES || retry_ms >= RETRY_MS) channel->run.failing_family = 0;
}

static void before_real_sleep(uint64_t milliseconds) {
    if (!engaged) return;
    struct run *run = &channel->run;
    count_retry(milliseconds);
    if ((job.mode == MODE_PLAIN || failure_injected()) && run->sleeps++ < CREDITED_SLEEPS)
        run->sleep_credit_ms = (uint32_t)smaller(run->sleep_credit_ms + milliseconds, MAX_CREDIT_MS);
}

// True if the sleep can be left out: the program is alone, and has no clock to tell by.
static bool before_sleep(uint64_t milliseconds) {
    static unsigned skipped;
    bool skips = engaged && job.mode != MODE_PLAIN && !channel->supervision.impure && !has_read_clock &&
                 skipped++ < SKIPPED_SLEEPS;
    if (skips)
        count_retry(0);
    else
        before_real_sleep(milliseconds);
    return skips;
}

static bool is_valid(const struct timespec *length) {
    return length && length->tv_sec >= 0 && length->tv_nsec >= 0 && length->tv_nsec < 1000000000;
}

static uint64_t milliseconds_of(const struct timespec *time) {
    return smaller((uint64_t)time->tv_sec, UINT32_MAX) * 1000 + (uint64_t)time->tv_nsec / 1000000;
}

static bool before_timed_sleep(const struct timespec *length) {
    return is_valid(length) && before_sleep(milliseconds_of(length));
}

static uint64_t milliseconds_until(clockid_t clock, const struct timespec *deadline) {
    struct timespec now;
    if (!is_valid(deadline) || LIBC(clock_gettime)(clock, &now)) return 0;
    return larger(milliseconds_of(deadline), milliseconds_of(&now)) - milliseconds_of(&now);
}

WRAP(unsigned, sleep, (unsigned seconds)) { return before_sleep(seconds * 1000UL) ? 0 : REAL(sleep)(seconds); }

WRAP(int, usleep, (unsigned microseconds)) {
    return before_sleep(microseconds / 1000) ? 0 : REAL(usleep)(microseconds);
}

WRAP(int, nanosleep, (const struct timespec *length, struct timespec *left)) {
    return before_timed_sleep(length) ? 0 : REAL(nanosleep)(length, left);
}

WRAP(int, clock_nanosleep, (clockid_t clock, int flags, const struct timespec *length, struct timespec *left)) {
    if (flags) before_real_sleep(milliseconds_until(clock, length));
    return !flags && before_timed_sleep(length) ? 0 : REAL(clock_nanosleep)(clock, flags, length, left);
}

WRAP(int, thrd_sleep, (const struct timespec *length, struct timespec *left)) {
    return before_timed_sleep(length) ? 0 : REAL(thrd_sleep)(length, left);
}

// With no descriptor to wait for, these are sleeps.
WRAP(int, poll, (void *descriptors, unsigned long count, int milliseconds)) {
    if (!count && milliseconds > 0) before_real_sleep((uint64_t)milliseconds);
    return REAL(poll)(descriptors, count, milliseconds);
}

WRAP(int, select, (int count, void *reading, void *writing, void *urgent, struct timeval *length)) {
    if (length && (!count || !(reading || writing || urgent)))
        before_real_sleep(milliseconds_of(&(struct timespec){length->tv_sec, length->tv_usec * 1000}));
    return REAL(select)(count, reading, writing, urgent, length);
}

// A wait that has run out was a sleep.
WRAP(int, pthread_cond_timedwait, (void *condition, void *mutex, const struct timespec *deadline)) {
    uint64_t began_us = failed_since_sleep ? clock_us() : 0;
    int error = REAL(pthread_cond_timedwait)(condition, mutex, deadline);
    if (error == ETIMEDOUT && began_us) count_retry((clock_us() - began_us) / 1000);
    return error;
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
