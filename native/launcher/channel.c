#include "channel.h"

#include "options.h"
#include "report.h"
#include "supervision.h"
#include "tree.h"
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct supervision private_state;
static struct supervision *state = &private_state;

void open_channel(void) {
    if (!options.channel) return;
    struct stat status;
    if (fstat(FD_CHANNEL, &status) < 0 || status.st_size < (off_t)sizeof *state)
        fail("Descriptor %d is not a channel.", FD_CHANNEL);
    state = mmap(NULL, sizeof *state, PROT_READ | PROT_WRITE, MAP_SHARED, FD_CHANNEL, 0);
    if (state == MAP_FAILED) fail_call("mmap");
}

bool is_keeper(pid_t thread) { return thread == state->keeper; }

pid_t run_root(void) {
    // A wild write can put anything there.
    pid_t keeper = state->keeper;
    return branch_of(keeper, getpid()) ? keeper : getpid();
}

bool note_impure(void) {
    state->impure = 1;
    return !state->pure_only;
}

void note_timer(void) { state->has_timers = 1; }
