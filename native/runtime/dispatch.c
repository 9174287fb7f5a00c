// While a sweep rolls back, the kernel traps every system call that is made outside the runtime (syscall user
// dispatch). In a failure run, a call goes ahead only if it is known here how to undo it. On the sweep's own path, a
// call that may change the mappings ends the trapping, which makes the next point read them again.
#include "run.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/ioctl.h>
#include <unistd.h>

bool dispatching; // the kernel reads this byte: 1 traps

#if defined(__x86_64__)

enum { SET_SYSCALL_USER_DISPATCH = 59, MAX_CHANGES = 32 };

// What a run has done to a descriptor. Closing one that the sweep still needs is only pretended.
static struct change {
    int fd;
    bool opened, closed;
    long offset; // to go back to; negative if it has not moved
} changes[MAX_CHANGES];
static size_t change_count;
static bool has_pretended, has_written;
static struct output_marks marks;

bool dispatch_start(void) {
    dispatching = !SYS(prctl, SET_SYSCALL_USER_DISPATCH, 1, runtime_image.start,
                       runtime_image.end - runtime_image.start, &dispatching);
    if (!dispatching) rollback_disable();
    return dispatching;
}

void dispatch_stop(void) { dispatching = false; }

static struct change *change_of(long fd) {
    for (size_t i = 0; i < change_count; i++) {
        if (changes[i].fd != (int)fd) continue;
        if (changes[i].closed) rollback_abandon();
        return &changes[i];
    }
    if (change_count == MAX_CHANGES) rollback_abandon();
    changes[change_count] = (struct change){.fd = (int)fd, .offset = -1};
    return &changes[change_count++];
}

static void before_moving(long fd) {
    struct change *change = change_of(fd);
    if (change->opened || change->offset >= 0) return;
    change->offset = SYS(lseek, fd, 0, SEEK_CUR);
    if (change->offset < 0 && change->offset != -EBADF) rollback_abandon();
}

// A pure run can write only to its standard output and error, and to /dev/null.
static void before_writing(long fd) {
    change_of(fd);
    if (!has_written) marks = output_mark();
    has_written = true;
}

static long open_in_run(const long *arguments) {
    // After a pretended close, the new descriptor's number would be wrong.
    if (has_pretended || change_count == MAX_CHANGES) rollback_abandon();
    long fd = SYS(openat, arguments[0], arguments[1], arguments[2]);
    if (fd >= 0) change_of(fd)->opened = true;
    return fd;
}

static long close_in_run(long fd) {
    struct change *change = change_of(fd);
    if (change->opened) {
        change->opened = false;
        return SYS(close, fd);
    }
    if (SYS(fcntl, fd, F_GETFD) < 0) return -EBADF;
    change->closed = has_pretended = true;
    return 0;
}

enum effect { EFFECT_UNKNOWN, EFFECT_NONE, EFFECT_LOOKS, EFFECT_MOVES, EFFECT_WRITES, EFFECT_OPENS, EFFECT_CLOSES };

static enum effect effect_of(long number, const long *arguments) {
    switch (number) {
    case SYS_getuid:
    case SYS_geteuid:
    case SYS_getgid:
    case SYS_getegid:
    case SYS_getrandom:
    case SYS_getcwd:
    case SYS_access:
    case SYS_stat:
    case SYS_lstat:
    case SYS_uname:
    case SYS_sysinfo: return EFFECT_NONE;
    case SYS_futex: return (arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAKE ? EFFECT_NONE : EFFECT_UNKNOWN;
    case SYS_fstat:
    case SYS_newfstatat:
    case SYS_pread64: return EFFECT_LOOKS;
    case SYS_ioctl: return arguments[1] == TCGETS ? EFFECT_LOOKS : EFFECT_UNKNOWN;
    case SYS_read:
    case SYS_readv:
    case SYS_lseek:
    case SYS_getdents64: return EFFECT_MOVES;
    case SYS_write:
    case SYS_writev: return EFFECT_WRITES;
    case SYS_openat: return arguments[2] & (O_ACCMODE | O_CREAT | O_TRUNC) ? EFFECT_UNKNOWN : EFFECT_OPENS;
    case SYS_close: return EFFECT_CLOSES;
    default: return EFFECT_UNKNOWN;
    }
}

static long perform(long number, enum effect effect, const long *arguments) {
    if (running_in_place) {
        if (effect == EFFECT_OPENS) return open_in_run(arguments);
        if (effect == EFFECT_CLOSES) return close_in_run(arguments[0]);
        if (effect == EFFECT_LOOKS) change_of(arguments[0]);
        if (effect == EFFECT_MOVES) before_moving(arguments[0]);
        if (effect == EFFECT_WRITES) before_writing(arguments[0]);
    }
    return system_call(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], arguments[5]);
}

void dispatch_trapped(const siginfo_t *info, ucontext_t *context) {
    greg_t *registers = context->uc_mcontext.gregs;
    long number = info->si_syscall;
    long arguments[] = {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                        registers[REG_R10], registers[REG_R8],  registers[REG_R9]};
    if (number == SYS_exit_group) {
        rollback_leaves_from((uintptr_t)CONTEXT_SP(context));
        run_exit((int)arguments[0]);
    }
    enum effect effect = effect_of(number, arguments);
    if (effect != EFFECT_UNKNOWN) {
        registers[REG_RAX] = perform(number, effect, arguments);
        return;
    }
    rollback_give_up();
    dispatch_stop();
    registers[REG_RAX] = number;
    registers[REG_RIP] -= 2; // back to the instruction, to make the call itself
}

long dispatch_directly(long number, long a, long b, long c) {
    long arguments[6] = {a, b, c}, result = perform(number, effect_of(number, arguments), arguments);
    if (result >= 0) return result;
    errno = (int)-result;
    return -1;
}

void dispatch_undo(void) {
    for (const struct change *change = changes; change < changes + change_count; change++) {
        if (change->opened)
            SYS(close, change->fd);
        else if (change->offset >= 0)
            SYS(lseek, change->fd, change->offset, SEEK_SET);
    }
    if (has_written) output_rewind(marks);
}

#else

void dispatch_trapped(const siginfo_t *info, ucontext_t *context) { (void)info, (void)context; }
long dispatch_directly(long number, long a, long b, long c) { return system_call(number, a, b, c, 0, 0, 0); }

#endif
