// Calls that name files and folders.
#include "access.h"
#include "wrap.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_at(int folder, const char *path, int flags, mode_t mode, struct frame *caller) {
    struct point point = point_reach(CALL_open, caller);
    if (point.fails) return -1;
    enum path_use use = flags & O_ACCMODE ? PATH_MODIFY : PATH_READ;
    if (flags & O_CREAT && flags & (O_TRUNC | O_EXCL)) use = PATH_CREATE;
    path = path_redirect(path, use, (char[PATH_MAX]){0}, caller);
    return descriptor_opened(RESTARTED_UNLESS(is_named_pipe(path), LIBC(openat)(folder, path, flags, mode)),
                             point.stack);
}

// The mode is garbage unless the flags ask for one, and is then ignored.
WRAP(int, open, (const char *path, int flags, ...)) {
    PASS_VARIADIC(flags, open_at(AT_FDCWD, path, flags, va_arg(rest, mode_t), CALLER));
}
WRAP(int, openat, (int folder, const char *path, int flags, ...)) {
    PASS_VARIADIC(flags, open_at(folder, path, flags, va_arg(rest, mode_t), CALLER));
}
WRAP(int, creat, (const char *path, mode_t mode)) {
    return open_at(AT_FDCWD, path, O_CREAT | O_WRONLY | O_TRUNC, mode, CALLER);
}
ALIAS(open64, open);
ALIAS(__open_2, open);
ALIAS(__open64_2, open);
ALIAS(openat64, openat);
ALIAS(__openat_2, openat);
ALIAS(__openat64_2, openat);
ALIAS(creat64, creat);

// By system call, because before glibc 2.33 these have no symbols of their own names.
static int stat_at(int folder, const char *path, struct stat *status, int flags, struct frame *caller) {
    if (point_reach(CALL_stat, caller).fails) return -1;
    check_range(status, sizeof *status, ACCESS_WRITE, caller);
    if (!path && !(flags & AT_EMPTY_PATH)) return (int)syscall(SYS_newfstatat, folder, path, status, flags);
    if (!path) return (int)syscall(SYS_fstat, folder, status);
    return (int)syscall(SYS_newfstatat, folder, path_redirect(path, PATH_READ, (char[PATH_MAX]){0}, caller), status,
                        flags);
}

#define STAT(name, legacy, parameters, ...)                                                                            \
    WRAP(int, name, (UNPACK parameters)) { return stat_at(__VA_ARGS__, CALLER); }                                      \
    WRAP(int, legacy, (__attribute__((unused)) int version, UNPACK parameters)) {                                      \
        return stat_at(__VA_ARGS__, CALLER);                                                                           \
    }                                                                                                                  \
    ALIAS(name##64, name);                                                                                             \
    ALIAS(legacy##64, legacy)
#define UNPACK(...) __VA_ARGS__
STAT(stat, __xstat, (const char *path, struct stat *status), AT_FDCWD, path, status, 0);
STAT(lstat, __lxstat, (const char *path, struct stat *status), AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
STAT(fstat, __fxstat, (int fd, struct stat *status), fd, NULL, status, AT_EMPTY_PATH);
STAT(fstatat, __fxstatat, (int folder, const char *path, struct stat *status, int flags), folder, path, status, flags);

#define READ(path) REDIRECT(path, PATH_READ)
#define CREATE(path) REDIRECT(path, PATH_CREATE)
#define MODIFY(path) REDIRECT(path, PATH_MODIFY)
FAILABLE(int, mkdir, mkdir, PROMPT, (const char *path, mode_t mode), (CREATE(path), mode))
FAILABLE(int, mkdirat, mkdir, PROMPT, (int folder, const char *path, mode_t mode), (folder, CREATE(path), mode))
FAILABLE(int, rename, rename, PROMPT, (const char *from, const char *to), (MODIFY(from), CREATE(to)))
FAILABLE(int, renameat, rename, PROMPT, (int a, const char *from, int b, const char *to),
         (a, MODIFY(from), b, CREATE(to)))
FAILABLE(int, unlink, unlink, PROMPT, (const char *path), (MODIFY(path)))
FAILABLE(int, unlinkat, unlink, PROMPT, (int folder, const char *path, int flags), (folder, MODIFY(path), flags))
FAILABLE(int, remove, unlink, PROMPT, (const char *path), (MODIFY(path)))

#define REDIRECTED(name, parameters, arguments)                                                                        \
    WRAP(int, name, parameters) { return RESTARTED(CALL_REAL(name, arguments)); }
REDIRECTED(access, (const char *path, int mode), (READ(path), mode))
REDIRECTED(faccessat, (int folder, const char *path, int mode, int flags), (folder, READ(path), mode, flags))
REDIRECTED(chdir, (const char *path), (READ(path)))
REDIRECTED(rmdir, (const char *path), (MODIFY(path)))
REDIRECTED(chmod, (const char *path, mode_t mode), (MODIFY(path), mode))
REDIRECTED(truncate, (const char *path, off_t size), (MODIFY(path), size))
REDIRECTED(utime, (const char *path, const void *times), (MODIFY(path), times))
REDIRECTED(utimes, (const char *path, const void *times), (MODIFY(path), times))
REDIRECTED(mkfifo, (const char *path, mode_t mode), (CREATE(path), mode))
REDIRECTED(link, (const char *from, const char *to), (MODIFY(from), CREATE(to)))
REDIRECTED(symlink, (const char *target, const char *path), (READ(target), CREATE(path)))
REDIRECTED(utimensat, (int folder, const char *path, const void *times, int flags),
           (folder, MODIFY(path), times, flags))
REDIRECTED(fchmodat, (int folder, const char *path, mode_t mode, int flags), (folder, MODIFY(path), mode, flags))
REDIRECTED(chown, (const char *path, uid_t owner, gid_t group), (MODIFY(path), owner, group))
REDIRECTED(statvfs, (const char *path, void *status), (READ(path), status))
REDIRECTED(statx, (int folder, const char *path, int flags, unsigned mask, void *status),
           (folder, READ(path), flags, mask, status))
REDIRECTED(linkat, (int a, const char *from, int b, const char *to, int flags), (a, MODIFY(from), b, CREATE(to), flags))
REDIRECTED(renameat2, (int a, const char *from, int b, const char *to, unsigned flags),
           (a, MODIFY(from), b, CREATE(to), flags))
ALIAS(truncate64, truncate);
ALIAS(statvfs64, statvfs);

WRAP(ssize_t, readlink, (const char *path, char *to, size_t capacity)) {
    ssize_t length = REAL(readlink)(READ(path), to, capacity);
    if (length > 0) check_range(to, (size_t)length, ACCESS_WRITE, CALLER);
    return length;
}

// The program keeps its own name for the file, with the letters that libc chose.
static void copy_chosen_letters(char *template, const char *private, int suffix_length) {
    size_t tail = 6 + (size_t)suffix_length;
    copy_bytes(template + text_length(template) - tail, private + text_length(private) - tail, tail);
}

static int make_temporary(char *template, int suffix_length, int flags, struct frame *caller) {
    struct point point = point_reach(CALL_mkstemp, caller);
    char buffer[PATH_MAX], *private = (char *)path_redirect(template, PATH_CREATE, buffer, caller);
    int fd = point.fails ? -1 : LIBC(mkostemps)(private, suffix_length, flags);
    if (fd >= 0) copy_chosen_letters(template, private, suffix_length);
    return descriptor_opened(fd, point.stack);
}

WRAP(int, mkstemp, (char *template)) { return make_temporary(template, 0, 0, CALLER); }
WRAP(int, mkostemp, (char *template, int flags)) { return make_temporary(template, 0, flags, CALLER); }
WRAP(int, mkstemps, (char *template, int suffix_length)) { return make_temporary(template, suffix_length, 0, CALLER); }
ALIAS(mkstemp64, mkstemp);
ALIAS(mkostemp64, mkostemp);
ALIAS(mkstemps64, mkstemps);

WRAP(char *, mkdtemp, (char *template)) {
    char *private = (char *)CREATE(template);
    if (point_reach(CALL_mkdir, CALLER).fails || !REAL(mkdtemp)(private)) return NULL;
    copy_chosen_letters(template, private, 0);
    return template;
}

WRAP(DIR *, opendir, (const char *path)) {
    struct point point = point_reach(CALL_opendir, CALLER);
    DIR *folder = point.fails ? NULL : REAL(opendir)(READ(path));
    if (folder) descriptor_opened(dirfd(folder), point.stack);
    return folder;
}

WRAP(DIR *, fdopendir, (int fd)) { return point_reach(CALL_fdopendir, CALLER).fails ? NULL : REAL(fdopendir)(fd); }

WRAP(void *, readdir, (DIR * folder)) {
    check_range(folder, 1, ACCESS_OVERWRITE, CALLER);
    return folder && point_reach(CALL_readdir, CALLER).fails ? NULL : REAL(readdir)(folder);
}
ALIAS(readdir64, readdir);

WRAP(int, closedir, (DIR * folder)) {
    check_range(folder, 1, ACCESS_OVERWRITE, CALLER);
    if (folder) descriptor_closed(dirfd(folder));
    freeing_for = is_user_call(CALLER) ? stack_of(CALLER) : 0;
    int result = REAL(closedir)(folder);
    freeing_for = 0;
    return result;
}
