// The job in the channel: its settings, its plan, and the sites that the plan names or that a survey finds.
#include "access.h"
#include "heap.h"
#include "run.h"

// A plain run can afford to remember more. Failure runs keep the heap small, which makes them cheap to start.
enum { PLAIN_QUARANTINE_BYTES = 16 << 20, FAILURE_QUARANTINE_BYTES = 1 << 20 };

struct job job;

static const struct job *shared_job(void) { return (const struct job *)channel->job; }
struct plan_entry *job_plan(void) {
    return (struct plan_entry *)(channel->job + sizeof job);
}
static const uint64_t *job_keys(void) { return (const uint64_t *)(job_plan() + shared_job()->plan_size); }

struct site *job_site(uint64_t key) {
    return table_obtain(&channel->per_job, key, sizeof(struct site));
}
bool job_lists(uint64_t key) { return job.key_count && table_find(&channel->per_job, mix(key, KEY_LISTED)); }

void job_load(void) {
    table_clear(&channel->per_job);
    const struct plan_entry *plan = job_plan();
    struct site *site = NULL;
    for (uint32_t i = 0; i < shared_job()->plan_size; i++) {
        if (!i || plan[i].site != plan[i - 1].site) {
            site = job_site(plan[i].site);
            if (!site) return;
            site->next_entry = i;
        }
        site->end_entry = i + 1;
    }
    for (uint32_t i = 0; i < shared_job()->key_count; i++)
        table_obtain(&channel->per_job, mix(job_keys()[i], KEY_LISTED), 0);
}

void job_adopt(void) {
    job = *shared_job();
    heap_settings = (struct heap_settings){.fill = (uint8_t)job.fill,
                                           .track_unwritten = !channel->prebuilt,
                                           .quarantine_bytes = job.mode == MODE_PLAIN ? PLAIN_QUARANTINE_BYTES
                                                                                      : FAILURE_QUARANTINE_BYTES};
}

static _Atomic uint32_t *newest_listed(void) {
    return table_obtain(&channel->per_job, KEY_LIST_HEAD, sizeof(uint32_t));
}

void job_list_site(struct site *site) {
    _Atomic uint32_t *newest = newest_listed();
    if (newest) site->next_listed = atomic_exchange(newest, (uint32_t)((char *)site - channel->per_job.nodes));
}

// Newest first.
void job_emit_sites(void) {
    _Atomic uint32_t *newest = newest_listed();
    for (uint32_t link = newest ? *newest : 0; link;) {
        const struct site *site = (struct site *)(channel->per_job.nodes + link);
        struct site_event event = {site->key, site->stack, site->call, site->count, site->pure_count};
        log_emit(EVENT_SITE, &event, sizeof event, NULL, 0);
        link = site->next_listed;
    }
}

const void *job_input(void) { return job_keys() + job.key_count; }
