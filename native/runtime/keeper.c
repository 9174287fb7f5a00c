// The keeper waits, before main, for jobs. It forks a run for each, and clears up after it.
#include "holders.h"
#include "run.h"
#include "wrap.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

bool may_become_keeper;
static ino_t doorbell;

static ino_t inode_of(int fd) {
    struct stat status = {0};
    SYS(fstat, fd, &status);
    return status.st_ino;
}

static const struct job *pending_job(void) { return (const struct job *)channel->job; }

static void await_job(void) {
    char bell;
    long got;
    do got = SYS(read, FD_DOORBELL, &bell, 1);
    while (got == -EINTR);
    if (got != 1) exit_now(0);
    channel->job_began_us = clock_us();
    channel->job_active = true;
}

static void conclude_job(int wait_status) {
    if (pending_job()->flags & JOB_SURVEY) job_emit_sites();
    job = *pending_job();
    bool was_failing = job.mode == MODE_REPLAY && failure_injected();
    enum outcome outcome = run_conclude(wait_status, true);
    if (was_failing) job_plan()->outcome = outcome;
}

static void ring_done(void) {
    channel->job_active = false;
    SYS(write, FD_DOORBELL, "", 1);
}

static void kill_children(void) {
    char list[4096] = "";
    long fd = SYS(openat, AT_FDCWD, "/proc/thread-self/children", O_RDONLY);
    SYS(read, fd, list, sizeof list - 1);
    SYS(close, fd);
    for (const char *cursor = list; *cursor;) {
        uintptr_t child = parse_number(&cursor, 10);
        if (*cursor != ' ') break;
        cursor++;
        marked_call(SYS_kill, (long)child, SIGKILL, 0);
    }
}

// Children that outlive the program get a while to finish, since their findings count too.
static void reap_orphans(int group) {
    uint32_t grace_ms = channel->stopped_serial == channel->run.serial ? 0 : pending_job()->grace_ms;
    channel->run.pid = 0;
    for (uint32_t waited_ms = 0;;) {
        long reaped = SYS(wait4, -1, NULL, WNOHANG | __WALL);
        if (reaped == -ECHILD) return;
        if (reaped) continue;
        if (waited_ms++ >= grace_ms) {
            marked_call(SYS_kill, -group, SIGKILL, 0);
            kill_children();
        }
        pause_ms(1);
    }
}

static int await_run(int pid) {
    int status = 0;
    for (long reaped = 0; reaped != pid && reaped != -ECHILD;) reaped = SYS(wait4, -1, &status, __WALL);
    return status;
}

static void enter_run(bool purity_is_tracked) {
    run_pid = process_id();
    channel->run.pid = run_pid;
    lineage_begin(0);
    job_adopt();
    if (job.watch) watch_start();
    may_become_keeper = job.flags & JOB_PURE;
    // A group of its own, so that kill(0) reaches the run and no more.
    if (!(job.flags & JOB_PURE)) marked_call(SYS_setpgid, 0, 0, 0);
    channel->supervision.impure = !purity_is_tracked;
    channel->supervision.has_timers = !purity_is_tracked;
    channel->supervision.pure_only = may_become_keeper;
    if (may_become_keeper && !purity_is_tracked) exit_now(0);
}

void keeper_serve(void) {
    bool purity_is_tracked = !channel->supervision.impure;
    int self = process_id();
    doorbell = inode_of(FD_DOORBELL);
    SYS(prctl, PR_SET_CHILD_SUBREAPER, 1);
    for (channel->supervision.keeper = self;;) {
        if (!atomic_exchange(&channel->resigned, false)) await_job();
        output_rewind((struct output_marks){0, 0});
        SYS(lseek, 0, 0, SEEK_SET);
        job_load();
        run_begin();
        int pid = LIBC(fork)();
        if (pid < 0) runtime_fail("cannot fork a run");
        if (!pid) return enter_run(purity_is_tracked);
        int status = await_run(pid);
        channel->supervision.keeper = self;
        reap_orphans(pid);
        if (channel->job_active && !channel->resigned) {
            conclude_job(status);
            ring_done();
        }
        channel->supervision.pure_only = false;
    }
}

void keeper_take_over(void) {
    may_become_keeper = false;
    channel->supervision.keeper = run_pid;
    // A raw system call may have closed it.
    bool hears_jobs = inode_of(FD_DOORBELL) == doorbell;
    for (;;) {
        enum forked forked = hears_jobs ? run_fork(conclude_job) : FORK_IMPOSSIBLE;
        if (forked == FORKED_CHILD) return job_adopt();
        if (forked == FORK_IMPOSSIBLE) {
            channel->supervision.impure = true;
            exit_now(0);
        }
        ring_done();
        await_job();
        // Only the first keeper's runs are true copies in every respect; a survey must see the start again too.
        if (!(pending_job()->flags & JOB_PURE) || pending_job()->flags & JOB_SURVEY) {
            channel->resigned = true;
            exit_now(0);
        }
        job_load();
        run_begin();
    }
}
