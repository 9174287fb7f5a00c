// Whatever is not found to be allowed is answered here and never reaches the kernel, so a mistake in finding the
// natural errno does no harm.
#include "files.h"

#include "channel.h"
#include "options.h"
#include "report.h"
#include "resources.h"
#include "rules.h"
#include "tree.h"
#include "writable.h"
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void locate(const struct call *call, int fd_at, int path_at, int flags, enum last_step step,
                   struct place *place) {
    char path[PATH_MAX] = "";
    uint64_t address = argument(call, path_at);
    // The calls that take no path, or a null one, mean their descriptor.
    bool means_descriptor = !address && fd_at;
    place->error = means_descriptor ? 0 : read_string(call, address, path, sizeof path);
    if (!place->error && !path[0] && !means_descriptor && !(flags & AT_EMPTY_PATH)) place->error = ENOENT;
    if (!place->error) resolve(call->thread, fd_at ? int_argument(call, fd_at) : AT_FDCWD, path, step, place);
}

static void locate_first(const struct call *call, int flags, enum last_step step, struct place *place) {
    locate(call, call->rule->at.fd, call->rule->at.path, flags, step, place);
}

static void locate_new_name(const struct call *call, struct place *place) {
    locate(call, call->rule->at.new_fd, call->rule->at.new_path, 0, NAME_ITSELF, place);
}

static int error_unless_present(const struct place *place) {
    if (place->error) return place->error;
    return place->exists ? 0 : ENOENT;
}

static int error_unless_absent(const struct place *place) {
    if (place->error) return place->error;
    return place->exists ? EEXIST : 0;
}

static struct verdict touch(const struct call *call, const struct place *place) {
    if (!call->doomed && !place->anonymous && !is_keeper(call->thread)) report_touched(place->path);
    return proceed();
}

// A denial, unless the permissions of `governing` forbid the write anyway.
static struct verdict deny_write(struct call *call, const char *path, const char *governing) {
    if (access(governing, W_OK) < 0) return fail_with(errno);
    return deny(call, EACCES, "%s", path);
}

static struct verdict deny_name(struct call *call, const struct place *place) {
    char folder[PATH_MAX];
    memcpy(folder, place->path, sizeof folder);
    char *slash = strrchr(folder, '/');
    if (slash) slash[1] = '\0';
    return deny_write(call, place->path, folder);
}

struct verdict change_name(struct call *call, const struct place *place) {
    return is_in_writable_folder(place->path) ? touch(call, place) : deny_name(call, place);
}

static struct verdict change_file(struct call *call, const struct place *place) {
    return place->anonymous || is_writable(place->path) ? touch(call, place) : deny(call, EPERM, "%s", place->path);
}

// Our standard output or error, if that is what `place` is; otherwise -1.
static int own_output(const struct place *place) {
    struct stat status;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &status) == 0 && status.st_dev == place->status.st_dev && status.st_ino == place->status.st_ino)
            return fd;
    return -1;
}

// Debuggers write to `mem`, and pthread_setname_np to `comm`. Landlock could allow that only for all of /proc.
static bool is_control_file_of_run(const char *path) {
    return (fnmatch("/proc/[0-9]*/mem", path, 0) == 0 || fnmatch("/proc/[0-9]*/comm", path, 0) == 0) &&
           branch_of((pid_t)strtol(path + strlen("/proc/"), NULL, 10), run_root());
}

static struct verdict open_existing(struct call *call, const struct place *place, int flags) {
    if ((flags & O_CREAT) && (flags & O_EXCL)) return fail_with(EEXIST);
    if (S_ISLNK(place->status.st_mode)) return fail_with(ELOOP);
    bool makes_nameless_file = (flags & O_TMPFILE) == O_TMPFILE;
    if (S_ISDIR(place->status.st_mode) && !makes_nameless_file) return fail_with(EISDIR);
    if (!(flags & (WRITING_FLAGS & ~O_CREAT))) return proceed();
    // A socket cannot be opened again, and Node's pipes are sockets: `> /dev/stderr` would fail.
    bool is_allowed = place->anonymous ? !S_ISSOCK(place->status.st_mode) : is_writable(place->path);
    if (is_allowed && (place->anonymous || makes_nameless_file)) return proceed();
    if (is_allowed) return touch(call, place);
    if (is_harmless_device(place->path)) return proceed();
    if (own_output(place) >= 0) return hand_over(dup(own_output(place)), flags);
    if (place->anonymous) return fail_with(ENXIO);
    if (is_control_file_of_run(place->path)) return hand_over(open(place->path, flags & O_ACCMODE), flags);
    return deny_write(call, place->path, place->path);
}

static struct verdict open_with(struct call *call, int flags) {
    if (!(flags & WRITING_FLAGS) || (flags & O_PATH)) return proceed();
    bool keeps_link = (flags & O_NOFOLLOW) || ((flags & O_CREAT) && (flags & O_EXCL));
    struct place place;
    locate_first(call, 0, keeps_link ? KEEP_LINK : FOLLOW_LINK, &place);
    if (place.error || strcmp(place.path, "/dev/null") != 0) mark_impure(call);
    if (place.error) return fail_with(place.error);
    if (is_writable(place.path)) note_written_file(place.path);
    if (place.exists) return open_existing(call, &place, flags);
    return flags & O_CREAT ? change_name(call, &place) : fail_with(ENOENT);
}

struct verdict judge_open(struct call *call) {
    int flags_at = call->rule->at.flags;
    return open_with(call, flags_at ? int_argument(call, flags_at) : O_WRONLY | O_CREAT | O_TRUNC);
}

struct verdict judge_openat2(struct call *call) {
    struct open_request request;
    int error = read_memory(call, argument(call, 3), &request, sizeof request);
    if (error) return fail_with(error);
    // That changes what a path means. Callers fall back on openat.
    if ((request.resolve & OPEN_RESOLVE_IN_ROOT) && (request.flags & WRITING_FLAGS)) return fail_with(ENOSYS);
    return open_with(call, (int)request.flags);
}

struct verdict judge_create(struct call *call) {
    struct place place;
    locate_first(call, 0, NAME_ITSELF, &place);
    int error = error_unless_absent(&place);
    return error ? fail_with(error) : change_name(call, &place);
}

struct verdict judge_remove(struct call *call) {
    struct place place;
    locate_first(call, 0, NAME_ITSELF, &place);
    int error = error_unless_present(&place);
    return error ? fail_with(error) : change_name(call, &place);
}

struct verdict judge_rename(struct call *call) {
    struct place from, to;
    locate_first(call, 0, NAME_ITSELF, &from);
    locate_new_name(call, &to);
    int error = error_unless_present(&from);
    if (error || to.error) return fail_with(error ? error : to.error);
    struct verdict verdict = change_name(call, &from);
    return verdict.action == PROCEED || options.unconfined ? change_name(call, &to) : verdict;
}

struct verdict judge_link(struct call *call) {
    int flags = int_argument(call, call->rule->at.flags);
    struct place from, to;
    locate_first(call, flags, flags & AT_SYMLINK_FOLLOW ? FOLLOW_LINK : KEEP_LINK, &from);
    locate_new_name(call, &to);
    int error = error_unless_present(&from);
    if (!error) error = error_unless_absent(&to);
    if (error) return fail_with(error);
    if (!is_in_writable_folder(to.path)) return deny_name(call, &to);
    // On EXDEV, tools copy instead.
    if (!from.anonymous && !is_in_writable_folder(from.path) && !options.unconfined)
        return deny(call, EXDEV, "%s", from.path);
    // From now on it can be changed under its new name.
    if (is_writable(from.path)) touch(call, &from);
    return touch(call, &to);
}

struct verdict judge_change(struct call *call) {
    int flags = int_argument(call, call->rule->at.flags);
    struct place place;
    locate_first(call, flags, call->rule->at.nofollow || (flags & AT_SYMLINK_NOFOLLOW) ? KEEP_LINK : FOLLOW_LINK,
                 &place);
    int error = error_unless_present(&place);
    return error ? fail_with(error) : change_file(call, &place);
}

// File systems take requests to set flags, make snapshots and the like through descriptors opened only for reading.
struct verdict judge_ioctl(struct call *call) {
    struct place place;
    locate_first(call, 0, FOLLOW_LINK, &place);
    if (place.error) return fail_with(place.error);
    if (!S_ISREG(place.status.st_mode) && !S_ISDIR(place.status.st_mode)) return proceed();
    mark_impure(call);
    return change_file(call, &place);
}
