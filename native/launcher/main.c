// Runs one command confined, supervises it, and ends everything that it started. See docs/confinement.md.
#include "channel.h"
#include "child.h"
#include "ipc.h"
#include "kernel.h"
#include "options.h"
#include "probe.h"
#include "report.h"
#include "resources.h"
#include "supervision.h"
#include "supervisor.h"
#include "tree.h"
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STILL_RUNNING = -1, EXIT_SIGNAL_BASE = 128 };
enum { WAIT_CANCELLED, WAIT_PARENT, WAIT_CHILDREN, WAIT_LISTENER, WAIT_COUNT };

// The standard descriptor that is our controlling terminal, or -1.
static int find_terminal(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (tcgetpgrp(fd) >= 0) return fd;
    return -1;
}

// A debugger that was killed leaves the terminal with a group that is gone.
static void reclaim_terminal(int terminal) {
    pid_t foreground = tcgetpgrp(terminal);
    if (foreground > 0 && kill(-foreground, 0) < 0) tcsetpgrp(terminal, getpgrp());
}

// Blocks the signals, which end with 0.
static sigset_t block_signals(const int *signals) {
    sigset_t set;
    sigemptyset(&set);
    for (; *signals; signals++) sigaddset(&set, *signals);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return set;
}

static int watch_signals(const int *signals) {
    sigset_t set = block_signals(signals);
    int fd = signalfd(-1, &set, SFD_CLOEXEC);
    if (fd < 0) fail_call("signalfd");
    return fd;
}

static int take_signal(int fd) {
    struct signalfd_siginfo info;
    return read(fd, &info, sizeof info) == sizeof info ? (int)info.ssi_signo : SIGTERM;
}

static int reap_children(pid_t command) {
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
        // A program that asks its parent to trace it would otherwise stay stopped.
        if (WIFSTOPPED(status))
            ptrace(PTRACE_DETACH, pid, 0L, WSTOPSIG(status) == SIGTRAP ? 0L : WSTOPSIG(status));
        else if (pid == command)
            return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL_BASE + WTERMSIG(status);
    }
    return STILL_RUNNING;
}

static int supervise(struct child child, pid_t parent, int cancelled, int children) {
    struct pollfd waits[WAIT_COUNT] = {
        [WAIT_CANCELLED] = {cancelled, POLLIN, 0},
        // PR_SET_PDEATHSIG would fire when the parent's thread ends. Without pidfds, the poll's timeout has to do.
        [WAIT_PARENT] = {(int)syscall(NR_pidfd_open, parent, 0), POLLIN, 0},
        [WAIT_CHILDREN] = {children, POLLIN, 0},
        [WAIT_LISTENER] = {child.listener, POLLIN, 0},
    };
    while (getppid() == parent && !waits[WAIT_PARENT].revents) {
        if (poll(waits, WAIT_COUNT, enforce_limits()) <= 0) continue;
        if (waits[WAIT_CANCELLED].revents) return EXIT_SIGNAL_BASE + take_signal(cancelled);
        if (waits[WAIT_LISTENER].revents & POLLIN)
            serve_call(child.listener);
        else if (waits[WAIT_LISTENER].revents)
            waits[WAIT_LISTENER].fd = -1;
        if (waits[WAIT_CHILDREN].revents) {
            take_signal(children);
            int status = reap_children(child.pid);
            if (status != STILL_RUNNING) return status;
        }
    }
    return EXIT_SIGNAL_BASE + SIGHUP;
}

static void close_between(int first, int last) {
    if (first > last || syscall(NR_close_range, first, last, 0) == 0 || options.unconfined) return;
    refuse_if_kernel_cannot_confine(0);
    fail("Cannot start the command: close_range is missing or blocked.");
}

// A file that the owner inherited open could be written to, whatever Landlock says. A caller may pass on descriptor 3.
static void close_strays(void) {
    int first_kept = options.channel ? FD_CHANNEL : STDERR_FILENO + 1;
    int last_kept = options.channel ? FD_PRELOAD : first_kept;
    int gaps[][2] = {{STDERR_FILENO + 1, first_kept - 1}, {last_kept + 1, INT_MAX}};
    for (int i = 0; i < 2; i++) {
        bool holds_report = gaps[i][0] <= options.report_fd && options.report_fd <= gaps[i][1];
        if (holds_report) close_between(gaps[i][0], options.report_fd - 1);
        close_between(holds_report ? options.report_fd + 1 : gaps[i][0], gaps[i][1]);
    }
}

int main(int argc, char **argv) {
    pid_t parent = getppid();
    parse_options(argc, argv);
    // If it died just after starting us, the parent that we would watch is one that adopted us.
    if (options.owner && options.owner != parent && !is_running(options.owner))
        fail("The process that asked for the command has ended.");
    // Inherited as ignored, it would have the kernel discard exit statuses.
    signal(SIGCHLD, SIG_DFL);
    if (options.probe) {
        print_probe();
        return 0;
    }
    close_strays();
    if (options.merge_output) dup2(STDOUT_FILENO, STDERR_FILENO);

    // On a terminal, its keys are meant for the command. Otherwise, a kill of the owner's group must leave us to clean
    // up.
    int terminal = find_terminal();
    if (terminal < 0) setsid();
    block_signals((int[]){SIGINT, SIGQUIT, SIGPIPE, SIGTTOU, SIGXFSZ, 0});
    int cancelled = watch_signals((int[]){SIGTERM, SIGHUP, terminal < 0 ? SIGINT : 0, 0});
    int children = watch_signals((int[]){SIGCHLD, 0});
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0) fail_call("prctl");
    open_report(cancelled);
    open_channel();

    struct child child = start_child(terminal < 0);
    if (child.listener < 0)
        note_impure();
    else
        prepare_to_serve(child.listener);
    int status = supervise(child, parent, cancelled, children);

    end_tree(child.pid);
    remove_ipc_objects();
    check_file_sizes();
    if (terminal >= 0) reclaim_terminal(terminal);
    return status;
}
