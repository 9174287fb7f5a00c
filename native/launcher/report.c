#include "report.h"

#include "options.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MESSAGE_SIZE = PATH_MAX + 256 };

static int cancelled = -1;

void open_report(int cancelled_fd) {
    cancelled = cancelled_fd;
    if (options.report_fd >= 0 && fcntl(options.report_fd, F_SETFD, FD_CLOEXEC) < 0)
        fail("The report's descriptor %d is not open.", options.report_fd);
}

static struct iovec field(const char *text) { return (struct iovec){(void *)text, strlen(text) + 1}; }

static void write_record(const char *kind, const char *call, const char *subject) {
    if (options.report_fd < 0) return;
    struct iovec fields[] = {field(kind), field(call), field(subject)};
    struct pollfd waits[] = {{options.report_fd, POLLOUT, 0}, {cancelled, POLLIN, 0}};
    while (poll(waits, 2, -1) > 0 && waits[0].revents)
        if (writev(options.report_fd, fields, 3) >= 0 || errno != EAGAIN) return;
}

void report_denied(const char *call, const char *subject) { write_record("denied", call, subject); }

void report_touched(const char *path) { write_record("touched", "", path); }

static void announce(const char *kind, bool on_stderr, const char *format, va_list arguments) {
    char message[MESSAGE_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    write_record(kind, "", message);
    if (on_stderr) dprintf(STDERR_FILENO, "ordeal: %s\n", message);
}

void report_limit(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    announce("limit", !options.channel, format, arguments);
    va_end(arguments);
}

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    announce("failure", true, format, arguments);
    va_end(arguments);
    _exit(EXIT_LAUNCHER_FAILED);
}

void fail_call(const char *call) { fail("Cannot start the command: %s: %s.", call, strerror(errno)); }
