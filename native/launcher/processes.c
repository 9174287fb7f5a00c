#include "processes.h"

#include "channel.h"
#include "filter.h"
#include "options.h"
#include "procfs.h"
#include "resolve.h"
#include "resources.h"
#include "rules.h"
#include "tree.h"
#include "writable.h"
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

struct group_signal {
    pid_t group;
    int signal;
    pid_t spared;
    int members;
};

// The keeper, and the processes above it, may reach everything below the launcher.
static pid_t root_for(const struct call *call) {
    if (is_keeper(call->thread)) return getpid();
    pid_t root = run_root();
    return root == getpid() || branch_of(call->thread, root) ? root : getpid();
}

// Takes a negated group too.
static bool is_gone(pid_t target) { return kill(target, 0) < 0 && errno == ESRCH; }

static struct verdict reach_process(struct call *call, pid_t target) {
    // None of these calls reads such a number as another process.
    if (target <= 0 || target == call->thread || process_of(target) == process_of(call->thread)) return proceed();
    mark_impure(call);
    if (branch_of(target, root_for(call))) return proceed();
    return is_gone(target) ? fail_with(ESRCH) : deny(call, EPERM, "%d", target);
}

struct verdict judge_process(struct call *call) {
    return reach_process(call, int_argument(call, call->rule->at.target));
}

static void signal_member(struct process process, void *context) {
    struct group_signal *request = context;
    if (getpgid(process.pid) != request->group) return;
    request->members++;
    if (process.pid != request->spared) kill(process.pid, request->signal);
}

// The group may hold outsiders, such as the command line that shares our terminal, so we signal the rest ourselves.
static struct verdict signal_members_in_run(struct call *call, pid_t group, int signal) {
    // Where a signal would interrupt the waiting call, which would then be made again, the caller's comes afterwards.
    bool defers = !received_calls_ignore_signals() && getpgid(call->thread) == group;
    struct group_signal request = {group, signal, defers ? process_of(call->thread) : 0, 0};
    visit_descendants(root_for(call), signal_member, &request);
    if (!request.members) return is_gone(-group) ? fail_with(ESRCH) : deny(call, EPERM, "%d", -group);
    struct verdict verdict = answer(0);
    if (defers) verdict.signal_afterwards = signal;
    return verdict;
}

struct verdict judge_kill(struct call *call) {
    pid_t target = int_argument(call, 1);
    int signal = int_argument(call, 2);
    if (target > 0) return reach_process(call, target);
    if (target == -1) return deny(call, EPERM, "-1");
    mark_impure(call);
    if (call->doomed || options.unconfined) return proceed();
    if (signal < 0 || signal > SIGRTMAX) return fail_with(EINVAL);
    if (target == INT_MIN || (target && is_gone(target))) return fail_with(ESRCH);
    pid_t group = target ? -target : getpgid(call->thread);
    // A group whose leader belongs to the run was made by the run.
    return branch_of(group, root_for(call)) ? proceed() : signal_members_in_run(call, group, signal);
}

struct verdict judge_pidfd(struct call *call) {
    char name[32];
    snprintf(name, sizeof name, "fdinfo/%d", int_argument(call, 1));
    pid_t target = (pid_t)proc_number(call->thread, name, "Pid:");
    if (target <= 0) return fail_with(proc_number(call->thread, name, "flags:") < 0 ? EBADF : ESRCH);
    return reach_process(call, target);
}

struct verdict judge_signal_owner(struct call *call) {
    int request = int_argument(call, 2), error = 0;
    struct f_owner_ex owner = {F_OWNER_PID, int_argument(call, 3)};
    if (request == F_SETOWN_EX)
        error = read_memory(call, argument(call, 3), &owner, sizeof owner);
    else if (request != F_SETOWN)
        error = read_memory(call, argument(call, 3), &owner.pid, sizeof owner.pid);
    if (error || owner.pid == INT_MIN) return fail_with(error ? error : EINVAL);
    bool is_group = owner.pid < 0 || owner.type == F_OWNER_PGRP;
    pid_t leader = owner.pid < 0 ? -owner.pid : owner.pid;
    if (is_group && leader && !branch_of(leader, root_for(call))) return deny(call, EPERM, "%d", -leader);
    return reach_process(call, leader);
}

// A limit of 0 would hand crashes to the machine's core dump handler again.
struct verdict keep_core_limit(struct call *call) {
    (void)call;
    return answer(0);
}

struct verdict judge_prlimit(struct call *call) {
    bool sets = argument(call, 3), gets = argument(call, 4);
    if (!sets) return proceed();
    if (int_argument(call, 2) == RLIMIT_CORE && !gets) return keep_core_limit(call);
    return judge_process(call);
}

static bool is_small_shell(pid_t thread) {
    struct place program;
    resolve(thread, AT_FDCWD, "/proc/self/exe", FOLLOW_LINK, &program);
    if (program.error || is_writable(program.path)) return false;
    return strcmp(basename(program.path), "dash") == 0 || strcmp(basename(program.path), "busybox") == 0;
}

// These shells catch SIGCHLD without SA_RESTART. A child's exit could then interrupt a fork or a pipe that waits for
// us, and system("a | b") would fail now and then. They wait in sigsuspend, which the flag does not affect.
struct verdict restart_calls_of_shell(struct call *call) {
    uint64_t flags, address = argument(call, 2) + offsetof(struct signal_action, flags);
    if (is_small_shell(call->thread) && read_memory(call, address, &flags, sizeof flags) == 0)
        write_memory(call, address, &(uint64_t){flags | SA_RESTART}, sizeof flags);
    return proceed();
}

struct verdict judge_new_task(struct call *call) {
    (void)call;
    note_new_task();
    return proceed();
}
