// Remembers which call opened each descriptor, to tell those that a failure run leaves open.
#include "run.h"
#include <fcntl.h>

enum { TRACKED = 1024 };

static uint32_t opened_by[TRACKED];
static int opening_thread[TRACKED]; // 0 for the main one, and for one that has ended
static int highest;

static void tell(enum fault_kind kind, int fd) {
    if (opened_by[fd] && is_main_process()) report(&(struct fault_event){.kind = kind, .block_stack = opened_by[fd]});
}

int descriptor_opened(int fd, uint32_t stack) {
    if (fd < 0 || fd >= TRACKED) return fd;
    opened_by[fd] = stack;
    const struct thread *self = thread_self();
    opening_thread[fd] = self && self->cookie ? self->tid : 0;
    if (fd > highest) highest = fd;
    return fd;
}

bool descriptor_is_open(int fd) { return (fd >= 0 && fd < TRACKED && opened_by[fd]) || SYS(fcntl, fd, F_GETFD) >= 0; }

void descriptor_closed(int fd) {
    if (fd < 0 || fd >= TRACKED) return;
    if (job.flags & JOB_SURVEY) tell(FAULT_FD_CLOSED, fd);
    opened_by[fd] = 0;
}

// The kernel still lists a thread for a moment after it has been joined.
void descriptors_disown(int tid) {
    for (int fd = 0; fd <= highest; fd++)
        if (opening_thread[fd] == tid) opening_thread[fd] = 0;
}

// A thread that is cut short by the return from main has had no chance to close it.
static bool is_in_use(int fd) {
    return opening_thread[fd] && !marked_call(SYS_tgkill, process_id(), opening_thread[fd], 0);
}

// A library may have closed one unseen, as gzclose does.
void descriptors_check(void) {
    for (int fd = 0; fd <= highest; fd++) {
        if (!opened_by[fd]) continue;
        if (SYS(fcntl, fd, F_GETFD) < 0)
            descriptor_closed(fd);
        else if (!is_in_use(fd))
            tell(FAULT_FD_LEFT_OPEN, fd);
    }
}
