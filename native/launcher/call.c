#include "call.h"

#include "channel.h"
#include "options.h"
#include "report.h"
#include "rules.h"
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>

struct verdict proceed(void) {
    return (struct verdict){.action = PROCEED};
}

struct verdict answer(long value) {
    return (struct verdict){.action = ANSWER, .value = value};
}

struct verdict fail_with(int error) {
    return answer(-error);
}

struct verdict hand_over(int fd, int open_flags) {
    if (fd < 0) return fail_with(errno);
    return (struct verdict){.action = HAND_OVER, .value = fd, .close_on_exec = open_flags & O_CLOEXEC};
}

struct verdict deny(struct call *call, int error, const char *subject, ...) {
    mark_impure(call);
    if (!options.unconfined && !call->doomed) {
        char text[PATH_MAX];
        va_list arguments;
        va_start(arguments, subject);
        vsnprintf(text, sizeof text, subject, arguments);
        va_end(arguments);
        report_denied(call->rule->name, text);
    }
    return fail_with(error);
}

void mark_impure(struct call *call) {
    if (!call->marked && !is_keeper(call->thread) && !note_impure()) call->doomed = true;
}

uint64_t argument(const struct call *call, int position) { return position ? call->data->args[position - 1] : 0; }

int int_argument(const struct call *call, int position) { return (int)argument(call, position); }

static int transfer_error(ssize_t length, size_t size) {
    if (length < 0) return errno;
    return (size_t)length == size ? 0 : EFAULT;
}

int write_memory(const struct call *call, uint64_t address, const void *from, size_t size) {
    struct iovec local = {(void *)from, size}, remote = {(void *)address, size};
    return transfer_error(process_vm_writev(call->thread, &local, 1, &remote, 1, 0), size);
}

int read_memory(const struct call *call, uint64_t address, void *into, size_t size) {
    struct iovec local = {into, size}, remote = {(void *)address, size};
    return transfer_error(process_vm_readv(call->thread, &local, 1, &remote, 1, 0), size);
}

int read_string(const struct call *call, uint64_t address, char *into, size_t size) {
    // No piece crosses into a page that may be unmapped.
    enum { PIECE = 1024 };
    for (size_t done = 0; done < size;) {
        size_t piece = PIECE - (address + done) % PIECE;
        if (piece > size - done) piece = size - done;
        int error = read_memory(call, address + done, into + done, piece);
        if (error || memchr(into + done, '\0', piece)) return error;
        done += piece;
    }
    return ENAMETOOLONG;
}
