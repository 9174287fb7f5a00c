// Calls on descriptors.
#include "access.h"
#include "wrap.h"
#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { CLOSE_RANGE_CALL = 436 };

// To the program, the lane's descriptors are not open.
static bool is_ours(int fd) { return engaged && !standalone && fd >= FD_CHANNEL && fd <= FD_PRELOAD; }

WRAP(int, close, (int fd)) {
    if (is_ours(fd)) {
        errno = EBADF;
        return -1;
    }
    bool fails = descriptor_is_open(fd) && point_reach(CALL_close, CALLER).fails;
    descriptor_closed(fd);
    int result = dispatching ? (int)dispatch_directly(SYS_close, fd, 0, 0) : REAL(close)(fd);
    if (result || !fails) return result;
    errno = EIO;
    return -1;
}

WRAP(int, close_range, (unsigned first, unsigned last, int flags)) {
    if (!is_ours(FD_CHANNEL) || first > last) return (int)syscall(CLOSE_RANGE_CALL, first, last, flags);
    long below = first < FD_CHANNEL ? syscall(CLOSE_RANGE_CALL, first, smaller(last, FD_CHANNEL - 1), flags) : 0;
    long above = last > FD_PRELOAD ? syscall(CLOSE_RANGE_CALL, larger(first, FD_PRELOAD + 1), last, flags) : 0;
    return below || above ? -1 : 0;
}

WRAP(void, closefrom, (int first)) { wrap_close_range((unsigned)first, ~0U, 0); }

static ssize_t stored(void *to, ssize_t size, struct frame *caller) {
    if (size > 0) check_range(to, (size_t)size, ACCESS_WRITE, caller);
    return size;
}

// The kernel refuses a bad buffer, where the program's own store would have been a finding.
static ssize_t received(void *to, size_t capacity, ssize_t size, struct frame *caller) {
    if (size < 0 && errno == EFAULT) check_range(to, capacity, ACCESS_WRITE, caller);
    return stored(to, size, caller);
}

WRAP(ssize_t, read, (int fd, void *to, size_t size)) {
    if (size && point_reach(CALL_read, CALLER).fails) return -1;
    ssize_t got = dispatching ? dispatch_directly(SYS_read, fd, (long)to, (long)size) : REAL(read)(fd, to, size);
    return received(to, size, got, CALLER);
}

WRAP(ssize_t, __read_chk, (int fd, void *to, size_t size, size_t capacity)) {
    return size && point_reach(CALL_read, CALLER).fails ? -1 : REAL(__read_chk)(fd, to, size, capacity);
}

WRAP(ssize_t, pread, (int fd, void *to, size_t size, off_t offset)) {
    return size && point_reach(CALL_read, CALLER).fails ? -1
                                                        : received(to, size, REAL(pread)(fd, to, size, offset), CALLER);
}
ALIAS(pread64, pread);
WRAP(ssize_t, __pread_chk, (int fd, void *to, size_t size, off_t offset, size_t capacity)) {
    return size && point_reach(CALL_read, CALLER).fails ? -1 : REAL(__pread_chk)(fd, to, size, offset, capacity);
}
ALIAS(__pread64_chk, __pread_chk);

WRAP(ssize_t, readv, (int fd, const struct iovec *parts, int count)) {
    ssize_t got = point_reach(CALL_read, CALLER).fails ? -1 : REAL(readv)(fd, parts, count);
    for (ssize_t left = got; left > 0; parts++)
        left -= stored(parts->iov_base, (ssize_t)smaller((size_t)left, parts->iov_len), CALLER);
    return got;
}

bool write_fails(int fd, struct frame *caller) {
    // Complaints are let through, so that a program can say what went wrong.
    if (fd == STDERR_FILENO || !point_reach(CALL_write, caller).fails) return false;
    struct stat status = {0};
    SYS(fstat, fd, &status);
    if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) errno = ENOMEM;
    return true;
}

WRAP(ssize_t, write, (int fd, const void *from, size_t size)) {
    check_range(from, size, output_access(fd == STDOUT_FILENO), CALLER);
    if (size && write_fails(fd, CALLER)) return -1;
    return dispatching ? dispatch_directly(SYS_write, fd, (long)from, (long)size) : REAL(write)(fd, from, size);
}

WRAP(ssize_t, pwrite, (int fd, const void *from, size_t size, off_t offset)) {
    check_range(from, size, ACCESS_PASS_ON, CALLER);
    return size && write_fails(fd, CALLER) ? -1 : REAL(pwrite)(fd, from, size, offset);
}
ALIAS(pwrite64, pwrite);

WRAP(ssize_t, writev, (int fd, const struct iovec *parts, int count)) {
    for (int i = 0; i < count; i++) check_range(parts[i].iov_base, parts[i].iov_len, ACCESS_PASS_ON, CALLER);
    return write_fails(fd, CALLER) ? -1 : REAL(writev)(fd, parts, count);
}

FAILABLE(int, fsync, fsync, PROMPT, (int fd), (fd))
FAILABLE(int, fdatasync, fsync, PROMPT, (int fd), (fd))
FAILABLE(int, ftruncate, ftruncate, PROMPT, (int fd, off_t size), (fd, size))
ALIAS(ftruncate64, ftruncate);

int opened_pair(int result, int *ends, struct point point, struct frame *caller) {
    if (result) return result;
    check_range(ends, 2 * sizeof *ends, ACCESS_WRITE, caller);
    descriptor_opened(ends[0], point.stack);
    descriptor_opened(ends[1], point.stack);
    return 0;
}

WRAP(int, pipe2, (int *ends, int flags)) {
    struct point point = point_reach(CALL_pipe, CALLER);
    return point.fails ? -1 : opened_pair(RESTARTED(REAL(pipe2)(ends, flags)), ends, point, CALLER);
}

WRAP(int, pipe, (int *ends)) {
    struct point point = point_reach(CALL_pipe, CALLER);
    return point.fails ? -1 : opened_pair(RESTARTED(REAL(pipe)(ends)), ends, point, CALLER);
}

OPENER(dup, dup, PROMPT, (int fd), (fd))

static int replaced(int fd) {
    descriptor_closed(fd);
    return fd;
}

WRAP(int, dup2, (int fd, int target)) {
    if (fd == target) return REAL(dup2)(fd, target);
    return point_reach(CALL_dup2, CALLER).fails ? -1 : replaced(REAL(dup2)(fd, target));
}

WRAP(int, dup3, (int fd, int target, int flags)) {
    return point_reach(CALL_dup2, CALLER).fails ? -1 : replaced(REAL(dup3)(fd, target, flags));
}

WRAP(void *, mmap, (void *address, size_t size, int protection, int flags, int fd, off_t offset)) {
    if (point_reach(CALL_mmap, CALLER).fails) return MAP_FAILED;
    return REAL(mmap)(address, size, protection, flags, fd, offset);
}
ALIAS(mmap64, mmap);

// Fresh memory at the same address must not inherit a pool's or a stack's marks.
static void forget_marks(uintptr_t start, size_t size) {
    if (has_pools) pools_forget(start, size);
    shadow_reset((struct range){start, round_up(start + size, page_size)});
}

WRAP(void *, mremap, (void *address, size_t size, size_t new_size, int flags, void *wanted)) {
    void *result = REAL(mremap)(address, size, new_size, flags, wanted);
    size_t kept = result == address ? smaller(round_up(new_size, page_size), size) : 0;
    if (result != MAP_FAILED && kept < size) forget_marks((uintptr_t)address + kept, size - kept);
    return result;
}

WRAP(int, munmap, (void *address, size_t size)) {
    if (UNLIKELY(job.perturb_module)) unwritten_end_perturbation();
    int result = REAL(munmap)(address, size);
    if (!result) forget_marks((uintptr_t)address, size);
    return result;
}
