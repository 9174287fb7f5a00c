// Records for the owner. Each is three NUL-terminated fields: kind, call and subject.
#pragma once
#include <stdnoreturn.h>

enum { EXIT_LAUNCHER_FAILED = 125 };

// A full report pipe is waited for only until `cancelled_fd` is readable.
void open_report(int cancelled_fd);
void report_denied(const char *call, const char *subject);
void report_touched(const char *path);
void report_limit(const char *format, ...) __attribute__((format(printf, 1, 2)));

noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
noreturn void fail_call(const char *call);
