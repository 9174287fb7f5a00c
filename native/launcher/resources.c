#include "resources.h"

#include "channel.h"
#include "options.h"
#include "procfs.h"
#include "report.h"
#include "tree.h"
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

enum { BUSY_INTERVAL_MS = 50, IDLE_INTERVAL_MS = 250, NEW_TASKS_PER_CHECK = 256, WATCHED_FILES = 16 };

struct memory_sum {
    const char *file, *label;
    long kib;
};

static long next_check_ms;
static long new_tasks;
static char *written_files[WATCHED_FILES];

static off_t max_file_bytes(void) { return (off_t)options.max_file_mib << 20; }

static int lower_limit(int resource, rlim_t value) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) < 0) return -1;
    if (limit.rlim_max < value) value = limit.rlim_max;
    return setrlimit(resource, &(struct rlimit){value, value});
}

int set_resource_limits(void) {
    // One byte is too small for a core file, and is the only value that also keeps the kernel from piping a dump.
    if (lower_limit(RLIMIT_CORE, 1) < 0) return -1;
    return lower_limit(RLIMIT_FSIZE, max_file_bytes());
}

void note_new_task(void) { new_tasks++; }

void note_written_file(const char *path) {
    static size_t count;
    char **slot = &written_files[count++ % WATCHED_FILES];
    free(*slot);
    *slot = strdup(path);
}

void check_file_sizes(void) {
    for (char **slot = written_files; slot < written_files + WATCHED_FILES; slot++) {
        struct stat status;
        if (!*slot || stat(*slot, &status) < 0 || status.st_size != max_file_bytes()) continue;
        report_limit("The file %s reached the size limit of %ld MiB.", basename(*slot), options.max_file_mib);
        free(*slot);
        *slot = NULL;
    }
}

static void add_memory(struct process process, void *context) {
    struct memory_sum *sum = context;
    long kib = proc_number(process.thread, sum->file, sum->label);
    if (kib > 0) sum->kib += kib;
}

// Resident sizes are cheap to read but count a page once for each fork that shares it, so this has the last word.
static long proportional_kib(pid_t root) {
    struct memory_sum sum = {"smaps_rollup", "Pss:", 0};
    visit_descendants(root, add_memory, &sum);
    return sum.kib;
}

// Returns whether the run's size has changed since the last time.
static bool check_run(void) {
    static long last_kib;
    pid_t root = run_root();
    struct memory_sum resident = {"status", "VmRSS:", 0};
    long max_kib = options.max_memory_mib * 1024;
    if (visit_descendants(root, add_memory, &resident) > options.max_tasks) {
        report_limit("Stopped at the limit of %ld processes and threads.", options.max_tasks);
        kill_descendants(root);
    } else if (resident.kib > max_kib && proportional_kib(root) > max_kib) {
        report_limit("Stopped at the memory limit of %ld MiB.", options.max_memory_mib);
        kill_descendants(root);
    }
    bool changed = resident.kib != last_kib;
    last_kib = resident.kib;
    return changed;
}

static long now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int enforce_limits(void) {
    long now = now_ms();
    if (!next_check_ms) next_check_ms = now + BUSY_INTERVAL_MS;
    if (now < next_check_ms && new_tasks < NEW_TASKS_PER_CHECK) return (int)(next_check_ms - now);
    new_tasks = 0;
    check_file_sizes();
    int interval = check_run() ? BUSY_INTERVAL_MS : IDLE_INTERVAL_MS;
    next_check_ms = now_ms() + interval;
    return interval;
}
