#include "supervisor.h"

#include "channel.h"
#include "options.h"
#include "rules.h"
#include "supervision.h"
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static struct verdict judge_foreign(struct call *call) { return deny(call, ENOSYS, "of a 32-bit program"); }

static const struct rule FOREIGN_CALL = {.name = "system call", .purposes = GUARD | IMPURE, .judge = judge_foreign};

// Until we receive a call, a signal can interrupt it. Both hints shorten that time, and older kernels do without.
void prepare_to_serve(int listener) {
    enum { SHORTEST_SLICE_NS = 100000 };
    ioctl(listener, NOTIFICATION_SET_FLAGS, NOTIFICATION_SYNC_WAKE_UP);
    struct scheduling eager = {
        .size = sizeof eager, .nice = getpriority(PRIO_PROCESS, 0), .slice_ns = SHORTEST_SLICE_NS};
    if (sched_getscheduler(0) == SCHED_OTHER) syscall(SYS_sched_setattr, 0, &eager, 0);
}

static struct verdict judge(struct call *call) {
    if (call->rule->purposes & IMPURE) mark_impure(call);
    if (call->doomed) return fail_with(EPERM);
    if ((call->rule->purposes & TIMER) && !is_keeper(call->thread)) note_timer();
    return call->rule->judge ? call->rule->judge(call) : proceed();
}

// Returns the descriptor's number in the caller, or a negated errno.
static long add_descriptor(int listener, uint64_t id, struct verdict verdict) {
    struct notification_descriptor request = {
        .id = id, .source = verdict.value, .target_flags = verdict.close_on_exec ? O_CLOEXEC : 0};
    int added = ioctl(listener, NOTIFICATION_ADD_DESCRIPTOR, &request);
    return added < 0 ? -errno : added;
}

static void respond(int listener, uint64_t id, struct verdict verdict) {
    struct notification_response response = {.id = id};
    if (verdict.action == PROCEED) {
        response.flags = RESPONSE_CONTINUE;
    } else {
        long result = verdict.action == HAND_OVER ? add_descriptor(listener, id, verdict) : verdict.value;
        if (result < 0)
            response.error = (int32_t)result;
        else
            response.value = result;
    }
    // This fails only if the caller has died.
    ioctl(listener, NOTIFICATION_SEND, &response);
}

void serve_call(int listener) {
    struct notification received = {0};
    if (ioctl(listener, NOTIFICATION_RECEIVE, &received) < 0) return;
    struct call call = {
        .rule = received.data.arch == NATIVE_ARCHITECTURE ? find_rule(&received.data) : &FOREIGN_CALL,
        .data = &received.data,
        .thread = (pid_t)received.pid,
        .marked = (uint32_t)received.data.args[MARK_POSITION - 1] == RUNTIME_MARK,
    };
    struct verdict verdict = call.rule ? judge(&call) : fail_with(ENOSYS);
    if (call.doomed)
        kill(call.thread, SIGKILL);
    else
        respond(listener, received.id, options.unconfined ? proceed() : verdict);
    if (verdict.action == HAND_OVER) close((int)verdict.value);
    if (verdict.signal_afterwards) kill(call.thread, verdict.signal_afterwards);
}
