#include "probe.h"

#include "filter.h"
#include "landlock.h"
#include "report.h"
#include "tree.h"
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// A filter cannot be taken off, so a child tries. Returns its errno.
static int try_notification(void) {
    pid_t child = fork();
    if (child < 0) fail_call("fork");
    if (child == 0) _exit(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || install_filter() < 0 ? errno : 0);
    int status;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : ENOSYS;
}

// Yama's mode 2 keeps all but administrators from reading a child's memory, and mode 3 everyone.
static bool children_are_readable(void) {
    char mode = '0';
    int fd = open("/proc/sys/kernel/yama/ptrace_scope", O_RDONLY | O_CLOEXEC);
    if (fd < 0) return true;
    bool known = read(fd, &mode, 1) == 1;
    close(fd);
    return !known || mode < '2' || (mode == '2' && geteuid() == 0);
}

static const char *obstacle(int notification_error) {
    if (!landlock_abi())
        return "Landlock is missing, switched off or blocked (it needs Linux 5.13 or later, with landlock in the lsm= "
               "boot option, and a container must allow its system calls)";
    if (!children_are_readable())
        return "kernel.yama.ptrace_scope keeps the supervisor from reading the paths in calls";
    if (!can_list_children()) return "/proc does not list the children of a process";
    if (notification_error == EBUSY) return "another supervisor already receives this process's seccomp notifications";
    if (notification_error) return "seccomp user notification is missing or blocked";
    return NULL;
}

void print_probe(void) {
    int error = try_notification();
    const char *reason = obstacle(error);
    printf("{\"canConfine\":%s,\"landlockAbi\":%d,\"seccompNotification\":%s", reason ? "false" : "true",
           landlock_abi(), error ? "false" : "true");
    if (reason) printf(",\"reason\":\"%s\"", reason);
    puts("}");
}

void refuse_if_kernel_cannot_confine(int notification_error) {
    const char *reason = obstacle(notification_error);
    if (reason)
        fail("This kernel cannot confine programs: %s. To run them unconfined, where a failure run can damage your "
             "files, pass --no-confine.",
             reason);
}
