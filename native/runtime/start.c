// Start-up: finds the lane's channel, then serves jobs, joins the run that executed this program, or just runs.
#include "access.h"
#include "holders.h"
#include "run.h"
#include "shadow.h"
#include "wrap.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

// Checked frames are larger, and must not overflow a stack that would hold the plain ones.
enum { STACK_ALLOWANCE = 4, LARGEST_STACK = 96 << 20 };

struct channel *channel;
struct setup setup = {"", "", "", "", ""};
bool runtime_started, engaged, standalone;

static bool attach(void) {
    uint32_t magic = 0;
    SYS(pread64, FD_CHANNEL, &magic, sizeof magic, offsetof(struct channel, magic));
    bool found = magic == CHANNEL_MAGIC;
    long address = SYS(mmap, 0, sizeof *channel, PROT_READ | PROT_WRITE,
                       found ? MAP_SHARED : MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, found ? FD_CHANNEL : -1);
    if (address < 0) runtime_fail("cannot map the channel");
    channel = (struct channel *)address;
    return found;
}

// The least that malloc needs. It may run before the constructor, and before libc has read the environment.
void runtime_start(void) {
    runtime_started = true;
    page_size = getauxval(AT_PAGESZ);
    shadow_start();
    zones_start();
    slots_start();
    stacks_start();
}

static const char *next_string(const char *text) { return text + text_length(text) + 1; }

static void read_setup(void) {
    setup.temporary = channel->setup;
    setup.home = next_string(setup.temporary);
    setup.preload = next_string(setup.home);
    const char *root = setup.roots = next_string(setup.preload);
    while (*root) root = next_string(root);
    setup.redirections = root + 1;
}

// Takes the variable out of the environment, so that the program and its children do not see it.
static const char *take_variable(char **environment, const char *prefix) {
    while (*environment && !starts_with(*environment, prefix)) environment++;
    const char *value = *environment ? *environment + text_length(prefix) : NULL;
    for (; *environment; environment++) environment[0] = environment[1];
    return value;
}

// The file holds the channel's `prebuilt` word, its set-up and a job.
static bool load_replay(const char *path) {
    long fd = path ? SYS(openat, AT_FDCWD, path, O_RDONLY) : -1;
    if (fd < 0) return false;
    SYS(read, fd, &channel->prebuilt, sizeof channel->prebuilt);
    SYS(read, fd, channel->setup, SETUP_BYTES + JOB_BYTES);
    SYS(close, fd);
    return true;
}

static void widen_stack(void) {
    struct rlimit limit = {0};
    SYS(getrlimit, RLIMIT_STACK, &limit);
    if (limit.rlim_cur >= LARGEST_STACK) return;
    limit.rlim_cur = smaller(smaller(limit.rlim_cur * STACK_ALLOWANCE, LARGEST_STACK), limit.rlim_max);
    SYS(setrlimit, RLIMIT_STACK, &limit);
}

static void join_run(void) {
    const char *path = (const char *)getauxval(AT_EXECFN), *name = path;
    for (; *path; path++)
        if (*path == '/') name = path + 1;
    _Atomic uint32_t *executions = table_obtain(&channel->per_job, as_key(text_hash(name)), sizeof *executions);
    lineage = mix(text_hash(name), executions ? ++*executions : 0);
    job_adopt();
}

EXPORT void *wrap_malloc(size_t size) __asm__("malloc");

// RTLD_DEFAULT would look in the runtime first. A program at a fixed address also lists the functions that it points
// to.
static void find_own_malloc(void) {
    void *allocator = dlsym(dlopen(NULL, RTLD_LAZY), "malloc");
    const ElfW(Sym) *symbol = NULL;
    if (allocator == (void *)wrap_malloc || !dladdr1(allocator, &(Dl_info){0}, (void **)&symbol, RTLD_DL_SYMENT))
        return;
    if (symbol && symbol->st_shndx != SHN_UNDEF) own_malloc = allocator;
}

__attribute__((constructor)) static void enter_program(int argument_count, char **arguments, char **environment) {
    (void)argument_count;
    ensure_started();
    find_own_malloc();
    bool in_lane = attach();
    standalone = !in_lane && load_replay(take_variable(environment, "ORDEAL_REPLAY="));
    engaged = in_lane || standalone;
    bool is_first = engaged && !channel->supervision.keeper;
    if (is_first && !channel->prebuilt) widen_stack();
    threads_start(arguments);
    if (!engaged) {
        channel->run.plan_index = NO_PLAN_INDEX;
        return;
    }
    read_setup();
    if (channel->prebuilt) take_variable(environment, "LD_PRELOAD=");
    reals_resolve_all();
    returns_start();
    mappings_start();
    leaks_start();
    holders_start();
    modules_refresh();
    signals_start();
    exit_start();
    if (standalone) {
        job_load();
        run_begin();
        channel->run.pid = process_id();
        channel->supervision.impure = true;
        job_adopt();
    } else if (is_first)
        keeper_serve();
    else
        join_run();
    if (own_malloc) report(&(struct fault_event){.kind = FAULT_OWN_MALLOC});
}
