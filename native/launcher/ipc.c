#include "ipc.h"

#include "channel.h"
#include "options.h"
#include "report.h"
#include "tree.h"
#include <fcntl.h>
#include <limits.h>
#include <mqueue.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <unistd.h>

enum kind { UNUSED, SHARED_MEMORY, SEMAPHORES, MESSAGES, QUEUE };
enum { MAX_OBJECTS = 256, PERMISSION_BITS = 0777 };

struct object {
    enum kind kind;
    int id;    // for a queue, our descriptor
    pid_t run; // the keeper's child that it was made under; 0 if it lasts as long as the launcher
    uint64_t size;
    char name[NAME_MAX + 1]; // the key in digits, or the queue's name; empty for IPC_PRIVATE
};

static struct object objects[MAX_OBJECTS];
static size_t used;

static void remove_object(struct object *object) {
    switch (object->kind) {
    case SHARED_MEMORY: shmctl(object->id, IPC_RMID, NULL); break;
    case SEMAPHORES: semctl(object->id, 0, IPC_RMID); break;
    case MESSAGES: msgctl(object->id, IPC_RMID, NULL); break;
    case QUEUE: close(object->id); break;
    case UNUSED: break;
    }
    object->kind = UNUSED;
}

void remove_ipc_objects(void) {
    for (size_t i = 0; i < used; i++) remove_object(&objects[i]);
}

// Whether the program has not removed it. Shared memory loses its key at once, but lasts while it is attached.
static bool is_alive(const struct object *object) {
    struct shmid_ds memory;
    struct msqid_ds messages;
    switch (object->kind) {
    case SHARED_MEMORY: return shmctl(object->id, IPC_STAT, &memory) == 0 && !(memory.shm_perm.mode & SHM_DEST);
    case SEMAPHORES: return semctl(object->id, 0, GETVAL) >= 0 || errno == EACCES;
    case MESSAGES: return msgctl(object->id, IPC_STAT, &messages) == 0 || errno == EACCES;
    default: return object->kind == QUEUE;
    }
}

static struct object *find_named(enum kind kind, const char *name) {
    struct object *found = NULL;
    for (struct object *object = objects; object < objects + used; object++) {
        if (object->kind == UNUSED) continue;
        if ((object->run && kill(object->run, 0) < 0) || !is_alive(object))
            remove_object(object);
        else if (object->kind == kind && name[0] && strcmp(object->name, name) == 0)
            found = object;
    }
    return found;
}

// Returns `id`, or -1 with errno set.
static int remember(const struct call *call, enum kind kind, int id, const char *name, uint64_t size) {
    if (id < 0) return -1;
    pid_t root = run_root();
    struct object object = {kind, id, root == getpid() ? 0 : branch_of(call->thread, root), size, ""};
    snprintf(object.name, sizeof object.name, "%s", name);
    size_t slot = 0;
    while (slot < used && objects[slot].kind != UNUSED) slot++;
    if (slot == MAX_OBJECTS) {
        remove_object(&object);
        report_limit("Reached the limit of %d System V objects and message queues.", MAX_OBJECTS);
        errno = ENOSPC;
        return -1;
    }
    if (slot == used) used++;
    objects[slot] = object;
    return id;
}

static int make_private(enum kind kind, uint64_t size, int flags) {
    if (kind == SHARED_MEMORY) return shmget(IPC_PRIVATE, size, flags);
    return kind == SEMAPHORES ? semget(IPC_PRIVATE, (int)size, flags) : msgget(IPC_PRIVATE, flags);
}

static struct verdict get_object(const struct call *call, enum kind kind, uint64_t size, int flags) {
    if (options.unconfined) return proceed();
    char name[16] = "";
    if (int_argument(call, 1) != IPC_PRIVATE) snprintf(name, sizeof name, "%d", int_argument(call, 1));
    const struct object *known = find_named(kind, name);
    if (known && (flags & IPC_CREAT) && (flags & IPC_EXCL)) return fail_with(EEXIST);
    if (known) return size > known->size ? fail_with(EINVAL) : answer(known->id);
    if (name[0] && !(flags & IPC_CREAT)) return fail_with(ENOENT);
    int id = remember(call, kind, make_private(kind, size, flags & PERMISSION_BITS), name, size);
    return id < 0 ? fail_with(errno) : answer(id);
}

struct verdict get_shared_memory(struct call *call) {
    return get_object(call, SHARED_MEMORY, argument(call, 2), int_argument(call, 3));
}

struct verdict get_semaphores(struct call *call) {
    return get_object(call, SEMAPHORES, int_argument(call, 2), int_argument(call, 3));
}

struct verdict get_messages(struct call *call) {
    return get_object(call, MESSAGES, 0, int_argument(call, 2));
}

static struct verdict use_object(struct call *call, enum kind kind) {
    struct object wanted = {.kind = kind, .id = int_argument(call, 1)};
    for (size_t i = 0; i < used; i++)
        if (objects[i].kind == kind && objects[i].id == wanted.id) return proceed();
    return is_alive(&wanted) ? deny(call, EACCES, "%d", wanted.id) : fail_with(EINVAL);
}

struct verdict judge_shared_memory(struct call *call) {
    return use_object(call, SHARED_MEMORY);
}

struct verdict judge_semaphores(struct call *call) {
    return use_object(call, SEMAPHORES);
}

struct verdict judge_messages(struct call *call) {
    return use_object(call, MESSAGES);
}

static int read_queue_name(const struct call *call, char name[NAME_MAX + 1]) {
    int error = read_string(call, argument(call, 1), name, NAME_MAX + 1);
    if (error) return error;
    if (strchr(name, '/')) return EACCES;
    return name[0] ? 0 : ENOENT;
}

// Returns our descriptor, or -1 with errno set.
static int make_nameless_queue(const struct call *call) {
    struct mq_attr attributes;
    uint64_t wanted = argument(call, 4);
    errno = wanted ? read_memory(call, wanted, &attributes, sizeof attributes) : 0;
    if (errno) return -1;
    char name[32];
    snprintf(name, sizeof name, "ordeal-%d", getpid());
    int fd = (int)syscall(SYS_mq_open, name, O_RDWR | O_CREAT | O_EXCL, 0600, wanted ? &attributes : NULL);
    if (fd >= 0) syscall(SYS_mq_unlink, name);
    return fd;
}

struct verdict open_queue(struct call *call) {
    if (options.unconfined) return proceed();
    char name[NAME_MAX + 1];
    int error = read_queue_name(call, name), flags = int_argument(call, 2);
    if (error) return fail_with(error);
    const struct object *known = find_named(QUEUE, name);
    if (known && (flags & O_CREAT) && (flags & O_EXCL)) return fail_with(EEXIST);
    if (!known && !(flags & O_CREAT)) return fail_with(ENOENT);
    int fd = known ? known->id : remember(call, QUEUE, make_nameless_queue(call), name, 0);
    if (fd < 0) return fail_with(errno);
    // Opened again, not duplicated, so that it has flags of its own.
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return hand_over(open(link, flags & (O_ACCMODE | O_NONBLOCK)), O_CLOEXEC);
}

struct verdict unlink_queue(struct call *call) {
    char name[NAME_MAX + 1];
    int error = read_queue_name(call, name);
    if (error) return fail_with(error);
    struct object *known = find_named(QUEUE, name);
    if (!known) return fail_with(ENOENT);
    remove_object(known);
    return answer(0);
}
