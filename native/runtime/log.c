// The event log. Claiming a record's size is one atomic step, so a writer that is killed leaves no hole of unknown
// size.
#include "base.h"

static struct event_header *claim(uint32_t size) {
    for (;;) {
        uint32_t at = channel->log_used, claimed = 0;
        if (at + size + sizeof(struct event_header) > LOG_BYTES) return NULL;
        struct event_header *header = (struct event_header *)(channel->log + at);
        bool won = atomic_compare_exchange_strong(&header->size, &claimed, size);
        atomic_compare_exchange_strong(&channel->log_used, &at, at + (won ? size : claimed));
        if (won) return header;
    }
}

void log_emit(enum event_type type, const void *event, size_t size, const void *tail, size_t tail_size) {
    struct event_header *header = claim((uint32_t)round_up(sizeof *header + size + tail_size, 8));
    if (!header) {
        channel->overflowed = true;
        return;
    }
    copy_bytes(header + 1, event, size);
    copy_bytes((char *)(header + 1) + size, tail, tail_size);
    header->type = type;
}
