// Kernel interfaces that are newer than the oldest headers we build with.
#pragma once
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#if defined(__x86_64__)
#define NATIVE_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define NATIVE_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#error "The launcher supports x86-64 and arm64."
#endif

enum { IOPRIO_OF_PROCESS = 1, OPEN_RESOLVE_IN_ROOT = 0x10 };

// From 424 on, every architecture numbers its calls alike.
enum {
    NR_pidfd_send_signal = 424,
    NR_io_uring_setup = 425,
    NR_open_tree = 428,
    NR_move_mount = 429,
    NR_fsopen = 430,
    NR_fspick = 433,
    NR_pidfd_open = 434,
    NR_clone3 = 435,
    NR_close_range = 436,
    NR_openat2 = 437,
    NR_mount_setattr = 442,
    NR_landlock_create_ruleset = 444,
    NR_landlock_add_rule = 445,
    NR_landlock_restrict_self = 446,
    NR_memfd_secret = 447,
    NR_fchmodat2 = 452,
    NR_setxattrat = 463,
    NR_removexattrat = 466,
    NR_open_tree_attr = 467,
    NR_file_setattr = 469,
    NR_LAST_KNOWN = 469,
};

struct notification {
    uint64_t id;
    uint32_t pid;
    uint32_t flags;
    struct seccomp_data data;
};

struct notification_response {
    uint64_t id;
    int64_t value;
    int32_t error;
    uint32_t flags;
};

struct notification_descriptor {
    uint64_t id;
    uint32_t flags;
    uint32_t source;
    uint32_t target;
    uint32_t target_flags;
};

#define NOTIFICATION_RECEIVE _IOWR('!', 0, struct notification)
#define NOTIFICATION_SEND _IOWR('!', 1, struct notification_response)
#define NOTIFICATION_ADD_DESCRIPTOR _IOW('!', 3, struct notification_descriptor)
#define NOTIFICATION_SET_FLAGS _IOW('!', 4, uint64_t)
#define NOTIFICATION_SYNC_WAKE_UP 1UL
#define RESPONSE_CONTINUE 1U

#define FILTER_RETURN_NOTIFY 0x7fc00000U
#define FILTER_FLAG_SPEC_ALLOW (1U << 2)
#define FILTER_FLAG_NEW_LISTENER (1U << 3)
#define FILTER_FLAG_TSYNC_ESRCH (1U << 4)
#define FILTER_FLAG_WAIT_KILLABLE_RECV (1U << 5)

struct open_request {
    uint64_t flags, mode, resolve;
};

struct signal_action {
    uint64_t handler, flags;
};

struct scheduling {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t slice_ns, deadline, period;
};
