// realpath() will not do: /proc/self, and so /dev/stdout, would mean the supervisor.
#include "resolve.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

static int read_link(const char *link, char target[PATH_MAX]) {
    ssize_t length = readlink(link, target, PATH_MAX - 1);
    if (length < 0) return errno;
    target[length] = '\0';
    return 0;
}

static bool is_link_to_open_file(const char *link) { return strncmp(link, "/proc/", 6) == 0 && isdigit(link[6]); }

// Such a link leads straight to the file; its text is only a description.
static int jump_to_open_file(struct place *place) {
    char link[PATH_MAX];
    memcpy(link, place->path, strlen(place->path) + 1);
    if (stat(link, &place->status) < 0) return errno;
    place->exists = true;
    int error = read_link(link, place->path);
    place->anonymous = place->path[0] != '/' || place->status.st_nlink == 0;
    return error;
}

static int start_at(pid_t thread, int fd, struct place *place) {
    if (fd == AT_FDCWD)
        snprintf(place->path, PATH_MAX, "/proc/%d/cwd", thread);
    else
        snprintf(place->path, PATH_MAX, "/proc/%d/fd/%d", thread, fd);
    int error = jump_to_open_file(place);
    return error == ENOENT ? EBADF : error;
}

static void go_to_root(struct place *place) {
    memcpy(place->path, "/", 2);
    place->exists = true;
    place->anonymous = false;
    place->status.st_mode = S_IFDIR;
}

static void go_up(struct place *place) {
    char *slash = strrchr(place->path, '/');
    slash[slash == place->path] = '\0';
    place->anonymous = false;
    place->status.st_mode = S_IFDIR;
}

static int go_down(pid_t thread, const char *name, int length, struct place *place) {
    if (place->anonymous) return ENOENT;
    size_t used = place->path[1] ? strlen(place->path) : 0;
    if (used + length + 2 > PATH_MAX) return ENAMETOOLONG;
    snprintf(place->path + used, PATH_MAX - used, "/%.*s", length, name);
    if (strcmp(place->path, "/proc/self") == 0 || strcmp(place->path, "/proc/thread-self") == 0)
        snprintf(place->path, PATH_MAX, "/proc/%d", thread);
    place->exists = lstat(place->path, &place->status) == 0;
    return place->exists || errno == ENOENT ? 0 : errno;
}

// Puts the link's target in front of `rest`, in `remaining`.
static int follow_link(const char *rest, char remaining[PATH_MAX], struct place *place) {
    char target[PATH_MAX];
    int error = read_link(place->path, target);
    if (error) return error;
    size_t length = strlen(target), rest_size = strlen(rest) + 1;
    if (length + rest_size > PATH_MAX) return ENAMETOOLONG;
    memcpy(target + length, rest, rest_size);
    memcpy(remaining, target, length + rest_size);
    if (target[0] == '/')
        go_to_root(place);
    else
        go_up(place);
    return 0;
}

static int walk(pid_t thread, char remaining[PATH_MAX], enum last_step last_step, struct place *place) {
    int links = 0;
    for (const char *name = remaining; *(name += strspn(name, "/"));) {
        if (!place->exists) return ENOENT;
        if (!S_ISDIR(place->status.st_mode)) return ENOTDIR;
        int length = (int)strcspn(name, "/");
        int error = 0;
        if (length == 2 && name[0] == '.' && name[1] == '.')
            go_up(place);
        else if (length != 1 || name[0] != '.')
            error = go_down(thread, name, length, place);
        if (error) return error;
        name += length;

        bool is_last = !name[strspn(name, "/")];
        bool follows = !is_last || last_step == FOLLOW_LINK || (last_step == KEEP_LINK && *name);
        if (!follows || !place->exists || !S_ISLNK(place->status.st_mode)) continue;
        if (++links > MAX_LINKS) return ELOOP;
        if (is_link_to_open_file(place->path)) {
            error = jump_to_open_file(place);
        } else {
            error = follow_link(name, remaining, place);
            name = remaining;
        }
        if (error) return error;
    }
    return 0;
}

void resolve(pid_t thread, int fd, const char *path, enum last_step last_step, struct place *place) {
    char remaining[PATH_MAX];
    snprintf(remaining, sizeof remaining, "%s", path);
    go_to_root(place);
    place->error = path[0] == '/' ? 0 : start_at(thread, fd, place);
    if (!place->error) place->error = walk(thread, remaining, last_step, place);
}
