#include "sockets.h"

#include "files.h"
#include "options.h"
#include "rules.h"
#include "writable.h"
#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

// libc tries these unasked, for user names, host names and the log, and does without them.
static const char *const PROBED_SERVICES[] = {"/var/run/nscd",
                                              "/run/nscd",
                                              "/dev/log",
                                              "/run/systemd/journal",
                                              "/run/systemd/userdb",
                                              "/run/systemd/resolve",
                                              "/run/systemd/machine",
                                              "/var/lib/sss/pipes",
                                              "/run/avahi-daemon",
                                              NULL};

struct unix_address {
    int error;
    enum { NOT_NAMED, PATH, ABSTRACT } kind;
    char name[sizeof(struct sockaddr_un)];
};

static struct unix_address read_address(const struct call *call, uint64_t pointer, socklen_t length) {
    struct unix_address address = {0};
    struct sockaddr_un raw = {0};
    // The kernel refuses a longer one.
    if (!pointer || length <= offsetof(struct sockaddr_un, sun_path) || length > sizeof raw) return address;
    address.error = read_memory(call, pointer, &raw, length);
    if (address.error || raw.sun_family != AF_UNIX) return address;
    address.kind = raw.sun_path[0] ? PATH : ABSTRACT;
    memcpy(address.name, raw.sun_path, sizeof raw.sun_path);
    if (address.kind == ABSTRACT) address.name[0] = '@';
    return address;
}

static bool is_probed_service(const char *path) {
    for (const char *const *service = PROBED_SERVICES; *service; service++)
        if (is_within(path, *service)) return true;
    return false;
}

struct verdict judge_socket(struct call *call) {
    int family = int_argument(call, 1), type = int_argument(call, 2);
    // As libc makes them for its probes. One that goes on to be bound or connected is impure then.
    bool may_be_probe = type == (SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK) || type == (SOCK_DGRAM | SOCK_CLOEXEC);
    if (family != AF_UNIX || !may_be_probe) mark_impure(call);
    switch (family) {
    case AF_UNIX: return proceed();
    case AF_INET: return options.network ? proceed() : deny(call, EACCES, "AF_INET");
    case AF_INET6: return options.network ? proceed() : deny(call, EACCES, "AF_INET6");
    // It lists the interfaces; without capabilities it cannot change them.
    case AF_NETLINK: return int_argument(call, 3) == NETLINK_ROUTE ? proceed() : deny(call, EACCES, "AF_NETLINK");
    default: return deny(call, EACCES, "address family %d", family);
    }
}

struct verdict judge_bind(struct call *call) {
    struct unix_address address = read_address(call, argument(call, 2), int_argument(call, 3));
    if (address.error) return fail_with(address.error);
    if (address.kind == NOT_NAMED) return proceed();
    // Abstract names are common to the whole machine.
    if (address.kind == ABSTRACT) return deny(call, EACCES, "%s", address.name);
    struct place place;
    resolve(call->thread, AT_FDCWD, address.name, NAME_ITSELF, &place);
    if (place.error) return fail_with(place.error);
    return place.exists ? fail_with(EADDRINUSE) : change_name(call, &place);
}

static struct verdict reach(struct call *call, uint64_t pointer, socklen_t length) {
    struct unix_address address = read_address(call, pointer, length);
    if (address.error) return fail_with(address.error);
    if (address.kind == NOT_NAMED) return proceed();
    if (address.kind == ABSTRACT) return deny(call, EACCES, "%s", address.name);
    struct place place;
    resolve(call->thread, AT_FDCWD, address.name, FOLLOW_LINK, &place);
    if (place.error || !place.exists) return fail_with(place.error ? place.error : ENOENT);
    if (is_writable(place.path) || options.unconfined) {
        mark_impure(call);
        return proceed();
    }
    if (is_probed_service(address.name)) return fail_with(ENOENT);
    return S_ISSOCK(place.status.st_mode) ? deny(call, EACCES, "%s", place.path) : fail_with(ECONNREFUSED);
}

struct verdict judge_connect(struct call *call) {
    int position = call->rule->at.target;
    return reach(call, argument(call, position), int_argument(call, position + 1));
}

static struct verdict send_message(struct call *call, uint64_t pointer) {
    struct msghdr message;
    int error = read_memory(call, pointer, &message, sizeof message);
    return error ? fail_with(error) : reach(call, (uint64_t)message.msg_name, message.msg_namelen);
}

struct verdict judge_sendmsg(struct call *call) {
    return send_message(call, argument(call, 2));
}

struct verdict judge_sendmmsg(struct call *call) {
    struct verdict verdict = proceed();
    for (unsigned i = 0; i < (unsigned)argument(call, 3) && i < IOV_MAX && verdict.action == PROCEED; i++)
        verdict = send_message(call, argument(call, 2) + i * sizeof(struct mmsghdr));
    return verdict;
}
