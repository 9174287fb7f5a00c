// Knows each thread's stack and lineage, and fails the calls that set threads up.
#include "access.h"
#include "wrap.h"
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/auxv.h>
#include <sys/resource.h>

enum { MAX_THREADS = 1 << 14, STACK_ALLOWANCE = 4, SMALLEST_STACK = 256 << 10, WIDENED_UP_TO = 8 << 20 };
#define LARGEST_MAIN_STACK ((size_t)1 << 30)

struct launch {
    void *(*start)(void *);
    void *argument;
    uint64_t lineage;
};

bool has_had_threads;
uintptr_t main_arguments;
static struct zone threads;
static PER_THREAD struct thread *self;
static PER_THREAD uint64_t cookie, child_lineage;

struct thread *threads_list(size_t *count) {
    *count = threads.used / sizeof(struct thread);
    return (struct thread *)threads.base;
}

struct thread *thread_self(void) {
    return self;
}

bool is_on_a_stack(uintptr_t address) {
    size_t count;
    const struct thread *all = threads_list(&count);
    for (size_t i = 0; i < count; i++)
        if (!all[i].has_left && within(all[i].stack, address)) return true;
    return within(thread_stack, address);
}

// A record is used again with its stack, which libc keeps for later threads.
static void enrol(struct range stack, const uint64_t *cookie_address) {
    thread_stack = stack;
    heap_lock();
    size_t count, at = 0;
    struct thread *all = threads_list(&count);
    while (at < count && all[at].stack.end != stack.end) at++;
    void *signal_stack = at < count ? all[at].signal_stack : NULL;
    self = at < count ? &all[at] : zone_take(&threads, sizeof *self);
    if (self)
        *self = (struct thread){.stack = stack,
                                .cookie = cookie_address,
                                .handle = (uintptr_t)pthread_self(),
                                .signal_stack = signal_stack ? signal_stack : scratch_reserve(SIGNAL_STACK_BYTES),
                                .tid = thread_id()};
    heap_unlock();
    if (self && engaged) signals_give_stack(self->signal_stack);
}

static void before_fork(void) {
    child_lineage = lineage_of_next_child();
    debug_count_fork();
    pools_lock();
    heap_lock();
}

static void after_fork(void) {
    heap_unlock();
    pools_unlock();
}

static void in_forked_child(void) {
    after_fork();
    lineage_begin(child_lineage);
    debug_enter_child();
    heap.allocations = heap.frees = heap.bytes = calls_made = 0;
    heap.serial_at_fork = heap.serial;
    if (self) self->tid = thread_id();
}

void threads_start(char **arguments) {
    struct rlimit limit = {0};
    SYS(getrlimit, RLIMIT_STACK, &limit);
    const char *highest = (const char *)getauxval(AT_EXECFN);
    uintptr_t top = round_up((uintptr_t)highest + text_length(highest), page_size);
    main_arguments = (uintptr_t)arguments;
    zone_open(&threads, MAX_THREADS * sizeof(struct thread));
    enrol((struct range){top - smaller(limit.rlim_cur, LARGEST_MAIN_STACK), top}, NULL);
    pthread_atfork(before_fork, after_fork, in_forked_child);
}

static struct range own_stack(void) {
    pthread_attr_t attributes;
    void *start = NULL;
    size_t size = 0;
    if (!pthread_getattr_np(pthread_self(), &attributes)) {
        pthread_attr_getstack(&attributes, &start, &size);
        pthread_attr_destroy(&attributes);
    }
    return (struct range){(uintptr_t)start, (uintptr_t)start + size};
}

static void end_with(void *result) {
    if (!self) return;
    self->result = result;
    descriptors_disown(self->tid);
}

static void *run_thread(void *launch_pointer) {
    struct launch launch = *(struct launch *)launch_pointer;
    lineage = launch.lineage;
    cookie = THREAD_COOKIE;
    enrol(own_stack(), &cookie);
    // A thread that was cancelled may have left marks on this stack.
    shadow_reset(thread_stack);
    heap_release(heap_find((uintptr_t)launch_pointer), 0);
    void *result = launch.start(launch.argument);
    end_with(result);
    return result;
}

// Checked frames are larger, and must not overflow a stack that would hold the plain ones.
static const pthread_attr_t *widen(const pthread_attr_t *attributes, pthread_attr_t *copy) {
    void *start = NULL;
    size_t size = 0;
    if (!attributes || pthread_attr_getstack(attributes, &start, &size)) return attributes;
    bool is_callers_memory = (uintptr_t)start + size != 0 && start;
    if (is_callers_memory || !size || size >= WIDENED_UP_TO) return attributes;
    *copy = *attributes;
    pthread_attr_setstacksize(copy, larger(size * STACK_ALLOWANCE, SMALLEST_STACK));
    return copy;
}

static int create(pthread_t *handle, const pthread_attr_t *attributes, void *(*start)(void *), void *argument) {
    ensure_started();
    struct block *block = heap_allocate(&(struct request){.size = sizeof(struct launch), .alignment = 16});
    if (!block) return EAGAIN;
    block->is_root = true;
    struct launch *launch = (struct launch *)block->start;
    *launch = (struct launch){start, argument, lineage_of_next_child()};
    pthread_attr_t copy;
    has_had_threads = true;
    int error = LIBC(pthread_create)(handle, widen(attributes, &copy), run_thread, launch);
    if (error) heap_release(heap_find((uintptr_t)launch), 0);
    return error;
}

WRAP(int, pthread_create,
     (pthread_t * handle, const pthread_attr_t *attributes, void *(*start)(void *), void *argument)) {
    if (point_reach(CALL_pthread_create, CALLER).fails) return errno;
    check_range(handle, sizeof *handle, ACCESS_WRITE, CALLER);
    // Before the constructor there is no list to enrol a thread in.
    return threads.base ? create(handle, attributes, start, argument)
                        : REAL(pthread_create)(handle, attributes, start, argument);
}

// In glibc a C11 thread is a POSIX thread whose result is an int.
WRAP(int, thrd_create, (pthread_t * handle, void *(*start)(void *), void *argument)) {
    enum { THRD_SUCCESS, THRD_ERROR = 2, THRD_NOMEM };
    if (point_reach(CALL_thrd_create, CALLER).fails) return THRD_NOMEM;
    check_range(handle, sizeof *handle, ACCESS_WRITE, CALLER);
    return create(handle, NULL, start, argument) ? THRD_ERROR : THRD_SUCCESS;
}

WRAP(void, pthread_exit, (void *result)) {
    end_with(result);
    if (self) self->has_left = !self->cookie;
    returns_suspend();
    REAL(pthread_exit)(result);
}

WRAP(int, pthread_join, (pthread_t handle, void **result)) {
    size_t count, at = 0;
    void *returned = NULL;
    int error = REAL(pthread_join)(handle, &returned);
    if (error) return error;
    struct thread *all = threads_list(&count);
    while (at < count && (all[at].handle != (uintptr_t)handle || all[at].result != returned)) at++;
    if (result) {
        check_range(result, sizeof *result, ACCESS_WRITE, CALLER);
        *result = returned;
    }
    if (at < count) all[at].result = NULL;
    return 0;
}

void threads_note_ended(void) {
    size_t count;
    struct thread *all = threads_list(&count);
    long pid = process_id();
    // In a forked child the other threads are gone too, but what their stacks held was not lost by the child.
    for (size_t i = 1; i < count && is_main_process(); i++)
        all[i].has_left = marked_call(SYS_tgkill, pid, all[i].tid, 0) == -ESRCH;
}

WRAP(int, pthread_key_create, (pthread_key_t * key, void (*destructor)(void *))) {
    return point_reach(CALL_pthread_key_create, CALLER).fails ? errno : REAL(pthread_key_create)(key, destructor);
}

// glibc never fails these, so a program that does not check them must go on as usual: the object is made all the same.
#define SET_UP(name, parameters, arguments, failure)                                                                   \
    WRAP(int, name, parameters) {                                                                                      \
        check_range(object, sizeof *object, ACCESS_WRITE, CALLER);                                                     \
        int result = CALL_REAL(name, arguments);                                                                       \
        return point_reach(CALL_##name, CALLER).fails ? (failure) : result;                                            \
    }
SET_UP(pthread_mutex_init, (pthread_mutex_t * object, const void *attributes), (object, attributes), errno)
SET_UP(pthread_cond_init, (pthread_cond_t * object, const void *attributes), (object, attributes), errno)
SET_UP(pthread_rwlock_init, (pthread_rwlock_t * object, const void *attributes), (object, attributes), errno)
SET_UP(pthread_barrier_init, (pthread_barrier_t * object, const void *attributes, unsigned count),
       (object, attributes, count), errno)
SET_UP(sem_init, (sem_t * object, int shared, unsigned value), (object, shared, value), -1)

// A freed lock would otherwise show as a hang, or not at all.
#define USE(name, type, access)                                                                                        \
    WRAP(int, name, (__typeof__(type) *object)) {                                                                      \
        check_range(object, sizeof *object, access, CALLER);                                                           \
        return REAL(name)(object);                                                                                     \
    }
USE(pthread_mutex_lock, pthread_mutex_t, ACCESS_READ)
USE(pthread_mutex_trylock, pthread_mutex_t, ACCESS_READ)
USE(pthread_mutex_unlock, pthread_mutex_t, ACCESS_READ)
USE(pthread_mutex_destroy, pthread_mutex_t, ACCESS_PASS_ON)
USE(pthread_cond_signal, pthread_cond_t, ACCESS_PASS_ON)
USE(pthread_cond_broadcast, pthread_cond_t, ACCESS_PASS_ON)
USE(pthread_cond_destroy, pthread_cond_t, ACCESS_PASS_ON)
USE(pthread_rwlock_rdlock, pthread_rwlock_t, ACCESS_PASS_ON)
USE(pthread_rwlock_wrlock, pthread_rwlock_t, ACCESS_PASS_ON)
USE(sem_post, sem_t, ACCESS_PASS_ON)
USE(sem_wait, sem_t, ACCESS_PASS_ON)
