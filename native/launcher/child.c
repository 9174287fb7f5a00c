#include "child.h"

#include "filter.h"
#include "kernel.h"
#include "landlock.h"
#include "options.h"
#include "probe.h"
#include "report.h"
#include "resources.h"
#include "supervision.h"
#include <errno.h>
#include <limits.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

// Shared by parent and child until the exec, as are their descriptors.
struct start {
    bool own_group;
    int ruleset;
    int listener;
    const char *failed_call;
    int error;
    bool exec_failed;
};

// Root keeps the right to pass permission bits, or it could not read other users' projects. Writes are checked anyway.
static int drop_capabilities(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct held[2];
    if (syscall(SYS_capget, &header, held) < 0) return -1;
    uint32_t kept = held[0].effective & (1U << CAP_DAC_OVERRIDE);
    struct __user_cap_data_struct wanted[2] = {{.effective = kept, .permitted = kept}};
    return (int)syscall(SYS_capset, &header, wanted);
}

// Returns the call that failed, if any.
static const char *restrict_self(struct start *start) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0) return "prctl";
    if (start->own_group && setpgid(0, 0) < 0) return "setpgid";
    if (set_resource_limits() < 0) return "setrlimit";
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0) return options.unconfined ? NULL : "prctl";
    if (!options.unconfined) {
        if (drop_capabilities() < 0) return "capset";
        if (syscall(NR_landlock_restrict_self, start->ruleset, 0) < 0) return "landlock_restrict_self";
    }
    start->listener = install_filter();
    return start->listener < 0 && !options.unconfined ? "seccomp" : NULL;
}

// The mark takes it past the filter: the supervisor cannot answer until the exec is done.
static void exec_marked(const char *path) {
    syscall(SYS_execve, path, options.command, environ, 0L, 0L, (long)RUNTIME_MARK);
}

static int exec_command(void) {
    const char *name = options.command[0];
    if (strchr(name, '/')) {
        exec_marked(name);
        return errno;
    }
    int error = ENOENT;
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/usr/bin:/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", name);
        exec_marked(path);
        if (errno != ENOENT && errno != ENOTDIR && access(path, F_OK) == 0) error = errno;
        folder += length;
        if (!*folder) return error;
    }
}

static int run_child(void *argument) {
    struct start *start = argument;
    start->failed_call = restrict_self(start);
    if (start->failed_call) {
        start->error = errno;
        return EXIT_LAUNCHER_FAILED;
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    start->error = exec_command();
    start->exec_failed = true;
    return start->error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}

struct child start_child(bool own_group) {
    static _Alignas(16) char stack[64 * 1024];
    if (options.cwd && chdir(options.cwd) < 0) fail("Cannot enter %s: %s.", options.cwd, strerror(errno));
    if (options.preload && setenv("LD_PRELOAD", options.preload, 1) < 0) fail_call("setenv");
    if (!options.unconfined) refuse_if_kernel_cannot_confine(0);
    struct start start = {.own_group = own_group, .ruleset = options.unconfined ? -1 : make_ruleset(), .listener = -1};
    pid_t pid = clone(run_child, stack + sizeof stack, CLONE_VM | CLONE_VFORK | CLONE_FILES | SIGCHLD, &start);
    if (pid < 0) fail_call("clone");
    if (start.failed_call) {
        if (strcmp(start.failed_call, "seccomp") == 0) refuse_if_kernel_cannot_confine(start.error);
        errno = start.error;
        fail_call(start.failed_call);
    }
    if (start.exec_failed) dprintf(STDERR_FILENO, "ordeal: %s: %s\n", options.command[0], strerror(start.error));
    return (struct child){pid, start.listener};
}
