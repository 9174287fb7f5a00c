#include "tree.h"

#include "procfs.h"
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

struct pid_list {
    pid_t *pids;
    size_t count, capacity;
};

static void append(struct pid_list *list, pid_t pid) {
    if (list->count == list->capacity) {
        size_t capacity = list->capacity * 2 + 64;
        pid_t *grown = realloc(list->pids, capacity * sizeof(pid_t));
        if (!grown) return;
        list->pids = grown;
        list->capacity = capacity;
    }
    list->pids[list->count++] = pid;
}

static void append_children_of_thread(struct pid_list *list, pid_t process, pid_t thread) {
    char text[4096];
    snprintf(text, sizeof text, "task/%d/children", thread);
    int fd = open_proc(process, text);
    if (fd < 0) return;
    pid_t child = 0;
    for (ssize_t length; (length = read(fd, text, sizeof text)) > 0;) {
        for (ssize_t i = 0; i < length; i++) {
            if (text[i] == ' ') append(list, child);
            child = text[i] == ' ' ? 0 : child * 10 + (text[i] - '0');
        }
    }
    close(fd);
}

// Sets the process's `thread`, and returns how many it has.
static long append_children(struct pid_list *list, struct process *process) {
    DIR *tasks = fdopendir(open_proc(process->pid, "task"));
    if (!tasks) return 0;
    long threads = 0;
    for (const struct dirent *task; (task = readdir(tasks));) {
        if (task->d_name[0] == '.') continue;
        process->thread = (pid_t)strtol(task->d_name, NULL, 10);
        append_children_of_thread(list, process->pid, process->thread);
        threads++;
    }
    closedir(tasks);
    return threads;
}

// Only a thread that still has memory has this line.
bool is_running(pid_t thread) { return proc_number(thread, "status", "VmRSS:") >= 0; }

bool can_list_children(void) { return access("/proc/thread-self/children", R_OK) == 0; }

pid_t process_of(pid_t thread) { return (pid_t)proc_number(thread, "status", "Tgid:"); }

pid_t branch_of(pid_t thread, pid_t root) {
    pid_t pid = thread;
    while (pid > 0) {
        pid_t parent = (pid_t)proc_number(pid, "status", "PPid:");
        if (parent == root) return pid == thread ? process_of(thread) : pid;
        // An ancestor that has just ended has handed its children on, so start again.
        bool ancestor_ended = parent < 0 && pid != thread && getpgid(pid) < 0;
        pid = ancestor_ended ? thread : parent;
    }
    return 0;
}

long visit_descendants(pid_t root, void (*visit)(struct process process, void *context), void *context) {
    struct pid_list queue = {0};
    append_children(&queue, &(struct process){root, root});
    long threads = 0;
    for (size_t i = 0; i < queue.count; i++) {
        struct process process = {queue.pids[i], queue.pids[i]};
        threads += append_children(&queue, &process);
        visit(process, context);
    }
    free(queue.pids);
    return threads;
}

static void kill_process(struct process process, void *living) {
    if (is_running(process.thread)) ++*(long *)living;
    // A group that it leads dies at one stroke, however fast its members fork.
    kill(-process.pid, SIGKILL);
    kill(process.pid, SIGKILL);
}

void kill_descendants(pid_t root) {
    // A killed process that is still there after this many rounds is stuck in the kernel, and runs no more.
    enum { MAX_ROUNDS = 100, ROUND_US = 1000 };
    long living = 1;
    for (int round = 0; living && round < MAX_ROUNDS; round++) {
        living = 0;
        visit_descendants(root, kill_process, &living);
        if (living) usleep(ROUND_US);
    }
}

void end_tree(pid_t command) {
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    kill(-command, SIGKILL);
    // Most trees die with the group, and searching /proc would only delay that.
    int patient_waits = 2;
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG | __WALL)) >= 0;) {
        if (reaped) continue;
        bool is_patient = patient_waits-- > 0;
        if (!is_patient && !can_list_children()) return;
        long living = 0;
        if (!is_patient) visit_descendants(getpid(), kill_process, &living);
        // SIGCHLD is blocked, so it waits here. Only the deaths of deeper processes need the timeout.
        sigtimedwait(&children, NULL, &(struct timespec){.tv_nsec = is_patient ? 1000000 : 200000});
    }
}
