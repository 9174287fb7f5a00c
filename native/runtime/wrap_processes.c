// Starting processes. A program that Ordeal built links the runtime; a prebuilt one gets it preloaded here, if it is
// the user's own. System programs are left alone.
#include "access.h"
#include "wrap.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <unistd.h>

FAILABLE(pid_t, fork, fork, PROMPT, (void), ())
// The runtime's own frames and state could not be shared with a child.
ALIAS(vfork, fork);

static size_t count_of(char *const *words) {
    size_t count = 0;
    while (words && words[count]) count++;
    return count;
}

struct start {
    const char *path;
    char *const *arguments, *const *environment;
    bool searches;
    pid_t *spawned; // with the two below, for posix_spawn
    const void *actions, *attributes;
    enum call call;
};

static int start_with(const struct start *start, const char *path, char *const *environment) {
    if (start->call == CALL_execve)
        return RESTARTED((start->searches ? LIBC(execvpe) : LIBC(execve))(path, start->arguments, environment));
    return (start->searches ? LIBC(posix_spawnp) : LIBC(posix_spawn))(start->spawned, path, start->actions,
                                                                      start->attributes, start->arguments, environment);
}

static int start_program(struct start start, struct frame *caller) {
    if (point_reach(start.call, caller).fails) return start.call == CALL_execve ? -1 : errno;
    char buffer[PATH_MAX];
    const char *path = path_redirect(start.path, PATH_READ, buffer, caller);
    size_t argument_count = count_of(start.arguments), count = count_of(start.environment);
    if (start.arguments) check_range(start.arguments, (argument_count + 1) * sizeof(char *), ACCESS_READ, caller);
    for (size_t i = 0; start.arguments && i < argument_count; i++) check_string(start.arguments[i], caller);
    // The program may have marked every descriptor to be closed, and the next one needs ours to join the run.
    for (int fd = FD_CHANNEL; engaged && !standalone && fd <= FD_PRELOAD; fd++) SYS(fcntl, fd, F_SETFD, 0);
    if (!engaged || !channel->prebuilt || !is_user_path(path)) return start_with(&start, path, start.environment);
    char preload[PATH_MAX] = "LD_PRELOAD=", *environment[count + 2];
    text_append(preload, sizeof preload, setup.preload);
    environment[0] = preload;
    copy_bytes(environment + 1, start.environment, count * sizeof *environment);
    environment[count + 1] = NULL;
    return start_with(&start, path, environment);
}

static int execute(const char *path, char *const *arguments, char *const *environment, bool searches,
                   struct frame *caller) {
    return start_program((struct start){path, arguments, environment, searches, .call = CALL_execve}, caller);
}

WRAP(int, execve, (const char *path, char *const *arguments, char *const *environment)) {
    return execute(path, arguments, environment, false, CALLER);
}
WRAP(int, execvpe, (const char *path, char *const *arguments, char *const *environment)) {
    return execute(path, arguments, environment, true, CALLER);
}
WRAP(int, execv, (const char *path, char *const *arguments)) {
    return execute(path, arguments, environ, false, CALLER);
}
WRAP(int, execvp, (const char *path, char *const *arguments)) {
    return execute(path, arguments, environ, true, CALLER);
}

enum list_form { LIST_PLAIN, LIST_SEARCHES, LIST_THEN_ENVIRONMENT };

static int execute_list(const char *path, char *first, va_list rest, enum list_form form, struct frame *caller) {
    va_list counter;
    va_copy(counter, rest);
    size_t count = 0;
    for (const char *word = first; word; word = va_arg(counter, const char *)) count++;
    va_end(counter);
    char *arguments[count + 1];
    arguments[0] = first;
    for (size_t i = 1; i <= count; i++) arguments[i] = va_arg(rest, char *);
    char **environment = form == LIST_THEN_ENVIRONMENT ? va_arg(rest, char **) : environ;
    return execute(path, arguments, environment, form == LIST_SEARCHES, caller);
}

#define EXECUTE_LIST(name, form)                                                                                       \
    WRAP(int, name, (const char *path, char *first, ...)) {                                                            \
        PASS_VARIADIC(first, execute_list(path, first, rest, form, CALLER));                                           \
    }
EXECUTE_LIST(execl, LIST_PLAIN)
EXECUTE_LIST(execlp, LIST_SEARCHES)
EXECUTE_LIST(execle, LIST_THEN_ENVIRONMENT)

#define SPAWN(name, searches)                                                                                          \
    WRAP(int, name,                                                                                                    \
         (pid_t * pid, const char *path, const void *actions, const void *attributes, char *const *arguments,          \
          char *const *environment)) {                                                                                 \
        struct start start = {path, arguments, environment, searches, pid, actions, attributes, CALL_posix_spawn};     \
        return start_program(start, CALLER);                                                                           \
    }
SPAWN(posix_spawn, false)
SPAWN(posix_spawnp, true)

WRAP(int, system, (const char *command)) {
    if (command) check_string(command, CALLER);
    return command && point_reach(CALL_system, CALLER).fails ? -1 : REAL(system)(command);
}

WRAP(FILE *, popen, (const char *command, const char *mode)) {
    check_string(command, CALLER);
    struct point point = point_reach(CALL_popen, CALLER);
    FILE *stream = point.fails ? NULL : RESTARTED(REAL(popen)(command, mode));
    if (stream) descriptor_opened(stream->_fileno, point.stack);
    return stream;
}

WRAP(int, pclose, (FILE * stream)) {
    check_range(stream, 1, ACCESS_OVERWRITE, CALLER);
    descriptor_closed(stream->_fileno);
    return REAL(pclose)(stream);
}
