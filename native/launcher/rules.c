#include "rules.h"

#include "files.h"
#include "ipc.h"
#include "options.h"
#include "processes.h"
#include "sockets.h"
#include "supervision.h"
#include <fcntl.h>
#include <linux/sockios.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>

static struct verdict forbid(struct call *call) { return deny(call, EPERM, "%s", ""); }

// The supervisor must be able to read the caller's memory.
static struct verdict stay_inspectable(struct call *call) { return call->marked ? proceed() : answer(0); }

static struct verdict judge_shared_mapping(struct call *call) {
    if (int_argument(call, 5) != FD_CHANNEL) mark_impure(call);
    return proceed();
}

// Rules name only the fields that they need.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

// clang-format off
#define CALL(call) .name = #call, .number = SYS_##call, .purposes
#define NEW_CALL(call) .name = #call, .number = NR_##call, .purposes
#define IS(position, value) {position, false, ~0U, value}
#define IS_NOT(position, value) {position, true, ~0U, value}
#define HAS_ANY(position, bits) {position, true, bits, 0}
#define HAS_ALL(position, bits) {position, false, bits, bits}

enum {
    CHECKED = GUARD | IMPURE,
    JUDGED = GUARD | MAYBE_IMPURE,
    CHANGE = CHECKED | TOUCH,
    OPEN = JUDGED | TOUCH,
    NAMESPACES = CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET,
};
#define IOCTL_THAT_SETS {2, false, (uint32_t)_IOC_DIRMASK << _IOC_DIRSHIFT, _IOC_WRITE << _IOC_DIRSHIFT}

static const struct rule RULES[] = {
#ifdef __x86_64__
    {CALL(open) = OPEN, judge_open, {.path = 1, .flags = 2}, {HAS_ANY(2, WRITING_FLAGS)}},
    {CALL(creat) = OPEN, judge_open, {.path = 1}},
    {CALL(mkdir) = CHANGE, judge_create, {.path = 1}},
    {CALL(mknod) = CHANGE, judge_create, {.path = 1}},
    {CALL(symlink) = CHANGE, judge_create, {.path = 2}},
    {CALL(unlink) = CHANGE, judge_remove, {.path = 1}},
    {CALL(rmdir) = CHANGE, judge_remove, {.path = 1}},
    {CALL(rename) = CHANGE, judge_rename, {.path = 1, .new_path = 2}},
    {CALL(link) = CHANGE, judge_link, {.path = 1, .new_path = 2}},
    {CALL(chmod) = CHANGE, judge_change, {.path = 1}},
    {CALL(chown) = CHANGE, judge_change, {.path = 1}},
    {CALL(lchown) = CHANGE, judge_change, {.path = 1, .nofollow = true}},
    {CALL(utime) = CHANGE, judge_change, {.path = 1}},
    {CALL(utimes) = CHANGE, judge_change, {.path = 1}},
    {CALL(futimesat) = CHANGE, judge_change, {.fd = 1, .path = 2}},
    {CALL(fork) = IMPURE, judge_new_task},
    {CALL(vfork) = IMPURE, judge_new_task},
    {CALL(pipe) = IMPURE},
    {CALL(eventfd) = IMPURE},
    {CALL(epoll_create) = IMPURE},
    {CALL(inotify_init) = IMPURE},
    {CALL(signalfd) = IMPURE},
    {CALL(alarm) = IMPURE | TIMER, .tests = {IS_NOT(1, 0)}},
#endif
    {CALL(openat) = OPEN, judge_open, {.fd = 1, .path = 2, .flags = 3}, {HAS_ANY(3, WRITING_FLAGS)}},
    {NEW_CALL(openat2) = OPEN, judge_openat2, {.fd = 1, .path = 2}},
    {CALL(mkdirat) = CHANGE, judge_create, {.fd = 1, .path = 2}},
    {CALL(mknodat) = CHANGE, judge_create, {.fd = 1, .path = 2}},
    {CALL(symlinkat) = CHANGE, judge_create, {.fd = 2, .path = 3}},
    {CALL(unlinkat) = CHANGE, judge_remove, {.fd = 1, .path = 2}},
    {CALL(renameat) = CHANGE, judge_rename, {.fd = 1, .path = 2, .new_fd = 3, .new_path = 4}},
    {CALL(renameat2) = CHANGE, judge_rename, {.fd = 1, .path = 2, .new_fd = 3, .new_path = 4}},
    {CALL(linkat) = CHANGE, judge_link, {.fd = 1, .path = 2, .new_fd = 3, .new_path = 4, .flags = 5}},
    {CALL(truncate) = CHANGE, judge_change, {.path = 1}},
    {CALL(fchmod) = CHANGE, judge_change, {.fd = 1}},
    {CALL(fchmodat) = CHANGE, judge_change, {.fd = 1, .path = 2}},
    {NEW_CALL(fchmodat2) = CHANGE, judge_change, {.fd = 1, .path = 2, .flags = 4}},
    {CALL(fchown) = CHANGE, judge_change, {.fd = 1}},
    {CALL(fchownat) = CHANGE, judge_change, {.fd = 1, .path = 2, .flags = 5}},
    {CALL(utimensat) = CHANGE, judge_change, {.fd = 1, .path = 2, .flags = 4}},
    {CALL(setxattr) = CHANGE, judge_change, {.path = 1}},
    {CALL(lsetxattr) = CHANGE, judge_change, {.path = 1, .nofollow = true}},
    {CALL(fsetxattr) = CHANGE, judge_change, {.fd = 1}},
    {NEW_CALL(setxattrat) = CHANGE, judge_change, {.fd = 1, .path = 2, .flags = 3}},
    {CALL(removexattr) = CHANGE, judge_change, {.path = 1}},
    {CALL(lremovexattr) = CHANGE, judge_change, {.path = 1, .nofollow = true}},
    {CALL(fremovexattr) = CHANGE, judge_change, {.fd = 1}},
    {NEW_CALL(removexattrat) = CHANGE, judge_change, {.fd = 1, .path = 2, .flags = 3}},
    {NEW_CALL(file_setattr) = CHANGE, judge_change, {.fd = 1, .path = 2, .flags = 5}},
    {CALL(ioctl) = OPEN, judge_ioctl, {.fd = 1}, {IOCTL_THAT_SETS}},

    {CALL(socket) = JUDGED, judge_socket},
    {CALL(bind) = CHANGE, judge_bind},
    {CALL(connect) = JUDGED, judge_connect, {.target = 2}},
    {CALL(sendto) = JUDGED, judge_connect, {.target = 5}, {IS_NOT(6, 0)}},
    {CALL(sendmsg) = JUDGED, judge_sendmsg},
    {CALL(sendmmsg) = JUDGED, judge_sendmmsg},

    {CALL(kill) = JUDGED, judge_kill},
    {CALL(tkill) = JUDGED, judge_process, {.target = 1}},
    {CALL(tgkill) = JUDGED, judge_process, {.target = 1}},
    {CALL(rt_sigqueueinfo) = JUDGED, judge_process, {.target = 1}},
    {CALL(rt_tgsigqueueinfo) = JUDGED, judge_process, {.target = 1}},
    {NEW_CALL(pidfd_send_signal) = JUDGED, judge_pidfd},
    {CALL(fcntl) = JUDGED, judge_signal_owner, .tests = {IS(2, F_SETOWN)}},
    {CALL(fcntl) = JUDGED, judge_signal_owner, .tests = {IS(2, F_SETOWN_EX)}},
    {CALL(ioctl) = JUDGED, judge_signal_owner, .tests = {IS(2, FIOSETOWN)}},
    {CALL(ioctl) = JUDGED, judge_signal_owner, .tests = {IS(2, SIOCSPGRP)}},
    {CALL(ptrace) = JUDGED, judge_process, {.target = 2}, {IS(1, PTRACE_ATTACH)}},
    {CALL(ptrace) = JUDGED, judge_process, {.target = 2}, {IS(1, PTRACE_SEIZE)}},
    {CALL(process_vm_writev) = JUDGED, judge_process, {.target = 1}},
    {CALL(prlimit64) = JUDGED, judge_prlimit, {.target = 1}, {IS_NOT(1, 0)}},
    {CALL(prlimit64) = JUDGED, judge_prlimit, {.target = 1}, {IS(2, RLIMIT_CORE)}},
    {CALL(setrlimit) = GUARD, keep_core_limit, .tests = {IS(1, RLIMIT_CORE)}},
    {CALL(setpriority) = JUDGED, judge_process, {.target = 2}, {IS(1, PRIO_PROCESS), IS_NOT(2, 0)}},
    {CALL(setpriority) = GUARD, forbid, .tests = {IS_NOT(1, PRIO_PROCESS)}},
    {CALL(ioprio_set) = JUDGED, judge_process, {.target = 2}, {IS(1, IOPRIO_OF_PROCESS), IS_NOT(2, 0)}},
    {CALL(ioprio_set) = GUARD, forbid, .tests = {IS_NOT(1, IOPRIO_OF_PROCESS)}},
    {CALL(sched_setaffinity) = JUDGED, judge_process, {.target = 1}, {IS_NOT(1, 0)}},
    {CALL(sched_setscheduler) = JUDGED, judge_process, {.target = 1}, {IS_NOT(1, 0)}},
    {CALL(sched_setparam) = JUDGED, judge_process, {.target = 1}, {IS_NOT(1, 0)}},
    {CALL(sched_setattr) = JUDGED, judge_process, {.target = 1}, {IS_NOT(1, 0)}},

    {CALL(shmget) = CHECKED, get_shared_memory},
    {CALL(shmat) = CHECKED, judge_shared_memory},
    {CALL(shmctl) = CHECKED, judge_shared_memory},
    {CALL(semget) = CHECKED, get_semaphores},
    {CALL(semop) = CHECKED, judge_semaphores},
    {CALL(semtimedop) = CHECKED, judge_semaphores},
    {CALL(semctl) = CHECKED, judge_semaphores},
    {CALL(msgget) = CHECKED, get_messages},
    {CALL(msgsnd) = CHECKED, judge_messages},
    {CALL(msgrcv) = CHECKED, judge_messages},
    {CALL(msgctl) = CHECKED, judge_messages},
    {CALL(mq_open) = CHECKED, open_queue},
    {CALL(mq_unlink) = CHECKED, unlink_queue},

    {CALL(clone) = GUARD, forbid, .tests = {HAS_ANY(1, NAMESPACES)}},
    {CALL(unshare) = GUARD, forbid, .tests = {HAS_ANY(1, NAMESPACES)}},
    {CALL(ioctl) = GUARD, forbid, .tests = {IS(2, TIOCSTI)}},
    {CALL(ioctl) = GUARD, forbid, .tests = {IS(2, TIOCLINUX)}},
    {CALL(prctl) = GUARD, stay_inspectable, .tests = {IS(1, PR_SET_DUMPABLE), IS(2, 0)}},
    {CALL(setns) = GUARD, forbid},
    {CALL(chroot) = GUARD, forbid},
    {CALL(pivot_root) = GUARD, forbid},
    {CALL(mount) = GUARD, forbid},
    {CALL(umount2) = GUARD, forbid},
    {NEW_CALL(open_tree) = GUARD, forbid},
    {NEW_CALL(open_tree_attr) = GUARD, forbid},
    {NEW_CALL(move_mount) = GUARD, forbid},
    {NEW_CALL(fsopen) = GUARD, forbid},
    {NEW_CALL(fspick) = GUARD, forbid},
    {NEW_CALL(mount_setattr) = GUARD, forbid},
    {CALL(open_by_handle_at) = GUARD, forbid},
    {CALL(bpf) = GUARD, forbid},
    {CALL(add_key) = GUARD, forbid},
    {CALL(request_key) = GUARD, forbid},
    {CALL(keyctl) = GUARD, forbid},
    {NEW_CALL(io_uring_setup) = CHECKED, forbid},
    // Its flags lie in memory, where the filter cannot see them.
    {NEW_CALL(clone3) = CHECKED | MISSING},

    {CALL(clone) = IMPURE, judge_new_task},
    {CALL(rt_sigaction) = MAYBE_IMPURE, restart_calls_of_shell, .tests = {IS(1, SIGCHLD), IS_NOT(2, 0)}},
    {CALL(execve) = IMPURE},
    {CALL(execveat) = IMPURE},
    {CALL(pipe2) = IMPURE},
    {CALL(socketpair) = IMPURE},
    {CALL(memfd_create) = IMPURE},
    {NEW_CALL(memfd_secret) = IMPURE},
    {CALL(eventfd2) = IMPURE},
    {CALL(epoll_create1) = IMPURE},
    {CALL(inotify_init1) = IMPURE},
    {CALL(signalfd4) = IMPURE},
    {CALL(setsid) = IMPURE},
    {CALL(setpgid) = IMPURE},
    {CALL(flock) = IMPURE},
    {CALL(fcntl) = IMPURE, .tests = {IS(2, F_SETLK)}},
    {CALL(fcntl) = IMPURE, .tests = {IS(2, F_SETLKW)}},
    {CALL(fcntl) = IMPURE, .tests = {IS(2, F_OFD_SETLK)}},
    {CALL(fcntl) = IMPURE, .tests = {IS(2, F_OFD_SETLKW)}},
    {CALL(fcntl) = IMPURE, .tests = {IS(2, F_SETLEASE)}},
    {CALL(mmap) = MAYBE_IMPURE, judge_shared_mapping, .tests = {HAS_ALL(4, MAP_SHARED), HAS_ALL(3, PROT_WRITE)}},
    {CALL(mmap) = IMPURE, .tests = {HAS_ALL(4, MAP_SHARED | MAP_ANONYMOUS)}},
    {CALL(setitimer) = IMPURE | TIMER},
    {CALL(setsockopt) = IMPURE | TIMER, .tests = {IS(2, SOL_SOCKET), IS(3, SO_RCVTIMEO)}},
    {CALL(setsockopt) = IMPURE | TIMER, .tests = {IS(2, SOL_SOCKET), IS(3, SO_SNDTIMEO)}},
    {CALL(timer_create) = IMPURE},
    {CALL(timer_settime) = IMPURE | TIMER},
    {CALL(timerfd_create) = IMPURE},
    {CALL(timerfd_settime) = IMPURE | TIMER},
};
// clang-format on

enum { RULE_COUNT = sizeof RULES / sizeof RULES[0] };
_Static_assert((int)RULE_COUNT <= (int)MAX_RULES, "raise MAX_RULES");

static bool is_active(const struct rule *rule) {
    return ((rule->purposes & GUARD) && !options.unconfined) || ((rule->purposes & TOUCH) && options.report_fd >= 0) ||
           ((rule->purposes & (IMPURE | MAYBE_IMPURE)) && options.channel);
}

size_t active_rules(const struct rule *active[MAX_RULES]) {
    size_t count = 0;
    for (const struct rule *rule = RULES; rule < RULES + RULE_COUNT; rule++) {
        if (!is_active(rule)) continue;
        size_t place = count++;
        for (; place > 0 && active[place - 1]->number > rule->number; place--) active[place] = active[place - 1];
        active[place] = rule;
    }
    return count;
}

static bool matches(const struct rule *rule, const struct seccomp_data *data) {
    for (const struct test *test = rule->tests; test < rule->tests + TESTS_PER_RULE && test->mask; test++)
        if (((data->args[test->argument - 1] & test->mask) != test->value) != test->differs) return false;
    return true;
}

const struct rule *find_rule(const struct seccomp_data *data) {
    for (const struct rule *rule = RULES; rule < RULES + RULE_COUNT; rule++)
        if (rule->number == data->nr && is_active(rule) && matches(rule, data)) return rule;
    return NULL;
}
