// A hash table that all processes of a lane share. Nodes are only ever added.
#include "base.h"

struct node {
    uint64_t key;
    uint32_t next, padding; // links are offsets of payloads, so none is 0
};

static struct node *node_of(void *payload) { return (struct node *)payload - 1; }

static void *search(struct table *table, uint32_t link, uint64_t key) {
    for (; link; link = node_of(table->nodes + link)->next)
        if (node_of(table->nodes + link)->key == key) return table->nodes + link;
    return NULL;
}

void *table_find(struct table *table, uint64_t key) { return search(table, table->buckets[key % TABLE_BUCKETS], key); }

void *table_reserve(struct table *table, uint64_t key, size_t size) {
    uint32_t total = (uint32_t)round_up(sizeof(struct node) + size, 8);
    if (table->used > TABLE_BYTES - (1 << 20)) {
        channel->overflowed = true;
        return NULL;
    }
    struct node *node = (struct node *)(table->nodes + atomic_fetch_add(&table->used, total));
    fill_bytes(node, 0, total);
    node->key = key;
    return node + 1;
}

void *table_publish(struct table *table, void *payload) {
    struct node *node = node_of(payload);
    _Atomic uint32_t *bucket = &table->buckets[node->key % TABLE_BUCKETS];
    node->next = *bucket;
    do {
        void *earlier = search(table, node->next, node->key);
        if (earlier) return earlier;
    } while (!atomic_compare_exchange_strong(bucket, &node->next, (uint32_t)((char *)payload - table->nodes)));
    return payload;
}

void *table_obtain(struct table *table, uint64_t key, size_t size) {
    void *payload = table_find(table, key);
    if (payload) return payload;
    payload = table_reserve(table, key, size);
    return payload ? table_publish(table, payload) : NULL;
}

void table_clear(struct table *table) {
    if (table->used) fill_bytes((void *)table->buckets, 0, sizeof table->buckets);
    table->used = 0;
}
