// Sockets, named semaphores and named shared memory. The named ones become files in the run's temporary folder.
#include "access.h"
#include "wrap.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <semaphore.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

OPENER(socket, socket, PROMPT, (int domain, int type, int protocol), (domain, type, protocol))
OPENER(accept, accept, BLOCKS, (int fd, void *address, socklen_t *size), (fd, address, size))
OPENER(accept4, accept, BLOCKS, (int fd, void *address, socklen_t *size, int flags), (fd, address, size, flags))

WRAP(int, socketpair, (int domain, int type, int protocol, int *ends)) {
    struct point point = point_reach(CALL_socketpair, CALLER);
    return point.fails ? -1
                       : opened_pair(RESTARTED(REAL(socketpair)(domain, type, protocol, ends)), ends, point, CALLER);
}

static int use_address(int (*real)(int, const void *, socklen_t), int fd, const struct sockaddr_un *address,
                       socklen_t size, enum path_use use) {
    size_t path_offset = offsetof(struct sockaddr_un, sun_path);
    if (!address || size <= path_offset || address->sun_family != AF_UNIX || address->sun_path[0] != '/')
        return real(fd, address, size);
    char path[sizeof address->sun_path + 1] = "";
    copy_bytes(path, address->sun_path, smaller(size - path_offset, sizeof address->sun_path));
    struct sockaddr_un private = {.sun_family = AF_UNIX};
    bool fits = text_append(private.sun_path, sizeof private.sun_path, REDIRECT(path, use));
    return fits ? real(fd, &private, sizeof private) : real(fd, address, size);
}

WRAP(int, bind, (int fd, const void *address, socklen_t size)) {
    return point_reach(CALL_bind, CALLER).fails ? -1 : use_address(REAL(bind), fd, address, size, PATH_CREATE);
}

WRAP(int, connect, (int fd, const void *address, socklen_t size)) {
    return point_reach(CALL_connect, CALLER).fails ? -1 : use_address(REAL(connect), fd, address, size, PATH_READ);
}

static ssize_t send_to(int fd, const void *from, size_t size, int flags, const void *address, socklen_t address_size,
                       struct frame *caller) {
    check_range(from, size, ACCESS_PASS_ON, caller);
    return point_reach(CALL_send, caller).fails ? -1 : LIBC(sendto)(fd, from, size, flags, address, address_size);
}

WRAP(ssize_t, send, (int fd, const void *from, size_t size, int flags)) {
    return send_to(fd, from, size, flags, NULL, 0, CALLER);
}
WRAP(ssize_t, sendto, (int fd, const void *from, size_t size, int flags, const void *address, socklen_t address_size)) {
    return send_to(fd, from, size, flags, address, address_size, CALLER);
}

static ssize_t receive(int fd, void *to, size_t size, int flags, struct sockaddr *address, socklen_t *address_size,
                       struct frame *caller) {
    ssize_t got =
        point_reach(CALL_recv, caller).fails ? -1 : LIBC(recvfrom)(fd, to, size, flags, address, address_size);
    if (got > 0) check_range(to, smaller((size_t)got, size), ACCESS_WRITE, caller);
    return got;
}

WRAP(ssize_t, recv, (int fd, void *to, size_t size, int flags)) {
    return receive(fd, to, size, flags, NULL, NULL, CALLER);
}
WRAP(ssize_t, recvfrom, (int fd, void *to, size_t size, int flags, void *address, socklen_t *address_size)) {
    return receive(fd, to, size, flags, address, address_size, CALLER);
}
FAILABLE(ssize_t, __recv_chk, recv, BLOCKS, (int fd, void *to, size_t size, size_t room, int flags),
         (fd, to, size, room, flags))
FAILABLE(ssize_t, __recvfrom_chk, recv, BLOCKS,
         (int fd, void *to, size_t size, size_t room, int flags, void *address, socklen_t *address_size),
         (fd, to, size, room, flags, address, address_size))
FAILABLE(ssize_t, sendmsg, send, BLOCKS, (int fd, const void *message, int flags), (fd, message, flags))
FAILABLE(ssize_t, recvmsg, recv, BLOCKS, (int fd, void *message, int flags), (fd, message, flags))

#define SHARED_MEMORY(name) path_of_shared_object("/shm.", name, (char[PATH_MAX]){0})
#define SEMAPHORE(name) path_of_shared_object("/sem.", name, (char[PATH_MAX]){0})

WRAP(int, shm_open, (const char *name, int flags, mode_t mode)) {
    if (!engaged) return REAL(shm_open)(name, flags, mode);
    struct point point = point_reach(CALL_shm_open, CALLER);
    return point.fails ? -1 : descriptor_opened(LIBC(open)(SHARED_MEMORY(name), flags | O_CLOEXEC, mode), point.stack);
}

WRAP(int, shm_unlink, (const char *name)) {
    return engaged ? LIBC(unlink)(SHARED_MEMORY(name)) : REAL(shm_unlink)(name);
}
WRAP(int, sem_unlink, (const char *name)) { return engaged ? LIBC(unlink)(SEMAPHORE(name)) : REAL(sem_unlink)(name); }

// It gets its name only when it is ready, so that no other process opens half of one.
static int create_semaphore(const char *path, unsigned value) {
    char draft[PATH_MAX] = "";
    text_append(draft, sizeof draft, path);
    text_append_number(draft, sizeof draft, (unsigned long)thread_id());
    sem_t semaphore = {0};
    int fd = LIBC(sem_init)(&semaphore, true, value) ? -1 : LIBC(open)(draft, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (fd < 0) return -1;
    SYS(write, fd, &semaphore, sizeof semaphore);
    SYS(close, fd);
    int result = LIBC(link)(draft, path);
    SYS(unlinkat, AT_FDCWD, draft);
    return result;
}

WRAP(sem_t *, sem_open, (const char *name, int flags, ...)) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = va_arg(rest, mode_t);
    unsigned value = va_arg(rest, unsigned);
    va_end(rest);
    if (!engaged) return REAL(sem_open)(name, flags, mode, value);
    if (point_reach(CALL_sem_open, CALLER).fails) return SEM_FAILED;
    const char *path = SEMAPHORE(name);
    if (flags & O_CREAT && create_semaphore(path, value) && (errno != EEXIST || flags & O_EXCL)) return SEM_FAILED;
    int fd = LIBC(open)(path, O_RDWR);
    if (fd < 0) return SEM_FAILED;
    void *semaphore = LIBC(mmap)(NULL, sizeof(sem_t), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    SYS(close, fd);
    return semaphore == MAP_FAILED ? SEM_FAILED : semaphore;
}

WRAP(int, sem_close, (sem_t * semaphore)) {
    if (!engaged || semaphore == SEM_FAILED) return REAL(sem_close)(semaphore);
    return LIBC(munmap)(semaphore, sizeof *semaphore);
}
