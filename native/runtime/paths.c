// Gives a run its private view of absolute paths: the workspace is its copy, and new temporary files are its own.
// This is a convenience. What keeps the real files safe is the launcher.
#include "access.h"
#include "wrap.h"
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

static const char *const shared_folders[] = {"/tmp", "/var/tmp", "/dev/shm"};

static bool join(char *buffer, const char *folder, const char *rest) {
    buffer[0] = '\0';
    return text_append(buffer, PATH_MAX, folder) && text_append(buffer, PATH_MAX, rest);
}

static mode_t type_of(const char *path) {
    struct stat status = {0};
    SYS(newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW);
    return status.st_mode & S_IFMT;
}

bool is_named_pipe(const char *path) {
    struct stat status = {0};
    SYS(newfstatat, AT_FDCWD, path, &status, 0);
    return S_ISFIFO(status.st_mode);
}

static void copy_file(const char *from, const char *to) {
    rollback_give_up();
    long source = SYS(openat, AT_FDCWD, from, O_RDONLY | O_CLOEXEC);
    long copy = source < 0 ? -1 : SYS(openat, AT_FDCWD, to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    while (SYS(sendfile, copy, source, NULL, 1 << 30) > 0) {
    }
    SYS(close, source);
    SYS(close, copy);
}

// The first name under the folder decides. What is already in the real folder can be read; making or changing an entry
// of the folder itself gives the run its own; deeper changes to what is not its own are denied.
static const char *redirect_shared(const char *path, const char *rest, enum path_use use, char *buffer) {
    size_t name_length = 1;
    while (rest[name_length] && rest[name_length] != '/') name_length++;
    size_t private_end = text_length(setup.temporary) + name_length, real_end = (size_t)(rest - path) + name_length;
    bool is_entry = !rest[name_length] || !rest[name_length + 1];
    if (!join(buffer, path, "")) return path;
    buffer[real_end] = '\0';
    mode_t real = type_of(buffer);
    if (!join(buffer, setup.temporary, rest)) return path;
    buffer[private_end] = '\0';
    bool is_private = !real || type_of(buffer) || (is_entry && use == PATH_CREATE);
    if (!is_private && is_entry && use == PATH_MODIFY && real == S_IFREG) {
        copy_file(path, buffer);
        is_private = true;
    }
    return is_private && join(buffer, setup.temporary, rest) ? buffer : path;
}

const char *path_redirect(const char *path, enum path_use use, char *buffer, struct frame *caller) {
    if (!path || !engaged) return path;
    check_string(path, caller);
    if (*path != '/') return path;
    for (const char *from = setup.redirections, *to; *from; from = to + text_length(to) + 1) {
        to = from + text_length(from) + 1;
        const char *rest = path_under(path, from);
        if (rest) return join(buffer, to, rest) ? buffer : path;
    }
    // Histories and settings, as ~/.name.
    const char *at_home = *setup.home ? path_under(path, setup.home) : NULL;
    if (at_home && at_home[0] && at_home[1]) return redirect_shared(path, at_home, use, buffer);
    for (size_t i = 0; i < COUNT_OF(shared_folders); i++) {
        const char *rest = path_under(path, shared_folders[i]);
        if (rest) return rest[0] && rest[1] ? redirect_shared(path, rest, use, buffer) : setup.temporary;
    }
    return path;
}

const char *path_of_shared_object(const char *prefix, const char *name, char *buffer) {
    while (*name == '/') name++;
    join(buffer, setup.temporary, prefix);
    text_append(buffer, PATH_MAX, name);
    return buffer;
}
