#include "filter.h"

#include "kernel.h"
#include <linux/filter.h>
#include <unistd.h>

int install_filter(void) {
    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, FILTER_FLAG_NEW_LISTENER,
                        &(struct sock_fprog){1, &allow});
}
