#include "landlock.h"

#include "kernel.h"
#include "options.h"
#include "report.h"
#include "writable.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ASK_VERSION = 1, RULE_PATH_BENEATH = 1, SCOPE_ABSTRACT_SOCKETS = 1, SCOPE_SIGNALS = 2 };

enum {
    WRITE_FILE = 1 << 1,
    REMOVE_DIR = 1 << 4,
    REMOVE_FILE = 1 << 5,
    MAKE_CHAR = 1 << 6,
    MAKE_DIR = 1 << 7,
    MAKE_REG = 1 << 8,
    MAKE_SOCK = 1 << 9,
    MAKE_FIFO = 1 << 10,
    MAKE_BLOCK = 1 << 11,
    MAKE_SYM = 1 << 12,
    REFER = 1 << 13,
    TRUNCATE = 1 << 14,
    IOCTL_DEV = 1 << 15,
    FILE_RIGHTS = WRITE_FILE | TRUNCATE | IOCTL_DEV,
};

struct ruleset_attributes {
    uint64_t handled_files, handled_network, scoped;
};

struct __attribute__((packed)) path_rule {
    uint64_t allowed;
    int32_t fd;
};

int landlock_abi(void) {
    long abi = syscall(NR_landlock_create_ruleset, NULL, 0, ASK_VERSION);
    return abi < 0 ? 0 : (int)abi;
}

static uint64_t write_rights(int abi) {
    return WRITE_FILE | REMOVE_DIR | REMOVE_FILE | MAKE_CHAR | MAKE_DIR | MAKE_REG | MAKE_SOCK | MAKE_FIFO |
           MAKE_BLOCK | MAKE_SYM | (abi >= 2 ? REFER : 0) | (abi >= 3 ? TRUNCATE : 0) | (abi >= 5 ? IOCTL_DEV : 0);
}

static bool allow(int ruleset, const char *path, uint64_t rights) {
    struct path_rule rule = {rights, open(path, O_PATH | O_CLOEXEC)};
    if (rule.fd < 0) return false;
    struct stat status;
    if (fstat(rule.fd, &status) < 0 || !S_ISDIR(status.st_mode)) rule.allowed &= FILE_RIGHTS;
    bool added = syscall(NR_landlock_add_rule, ruleset, RULE_PATH_BENEATH, &rule, 0) == 0;
    close(rule.fd);
    return added;
}

int make_ruleset(void) {
    int abi = landlock_abi();
    uint64_t rights = write_rights(abi);
    struct ruleset_attributes attributes = {rights, 0, abi >= 6 ? SCOPE_ABSTRACT_SOCKETS | SCOPE_SIGNALS : 0};
    int ruleset = (int)syscall(NR_landlock_create_ruleset, &attributes, sizeof attributes, 0);
    if (ruleset < 0) fail_call("landlock_create_ruleset");
    // A container may lack some of them.
    for (const char *const *device = HARMLESS_DEVICES; *device; device++) allow(ruleset, *device, rights & FILE_RIGHTS);
    for (size_t i = 0; i < options.writable_count; i++)
        if (!allow(ruleset, options.writable[i], rights))
            fail("Cannot allow writing to %s: %s.", options.writable[i], strerror(errno));
    return ruleset;
}
