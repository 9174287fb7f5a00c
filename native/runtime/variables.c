// Names the local or global variable that a bad address lies beside, from what the compiler recorded about them.
#include "access.h"

#define FRAME_MAGIC 0x41b58ab3 // at the start of a checked frame, followed by its description

enum { SEARCH_BYTES = 64 << 20, MAX_GLOBAL_LISTS = 1 << 16 };

struct global {
    uintptr_t start;
    size_t size, size_with_redzone;
    const char *name;
    uintptr_t unused[4];
};

struct global_list {
    const struct global *items;
    size_t count;
};
static struct zone global_lists;

struct nearest {
    uintptr_t address, distance;
    struct fault_event *fault;
};

static void weigh(struct nearest *nearest, uintptr_t start, size_t size, const char *name, size_t name_length) {
    uintptr_t address = nearest->address;
    // Doubled, because of two equally near explanations an overrun is the likelier.
    uintptr_t distance = address < start ? 2 * (start - address) : address - smaller(address, start + size);
    if (distance >= nearest->distance) return;
    nearest->distance = distance;
    struct fault_event *fault = nearest->fault;
    fault->kind = address < start ? FAULT_UNDERRUN : FAULT_OVERRUN;
    fault->size = size;
    fault->offset = (int64_t)(address - start);
    fault->name[0] = '\0';
    text_append(fault->name, smaller(name_length + 1, sizeof fault->name), name);
}

static bool describe_global(struct nearest *nearest) {
    bool is_inside = false;
    const struct global_list *lists = (void *)global_lists.base;
    for (const struct global_list *list = lists; list < lists + global_lists.used / sizeof *list; list++) {
        for (const struct global *global = list->items; global < list->items + list->count; global++) {
            is_inside |= nearest->address - global->start < global->size_with_redzone;
            // These only lend their redzones to the first of the user's variables.
            if (!starts_with(global->name, "ordeal_fence_"))
                weigh(nearest, global->start, global->size, global->name, text_length(global->name));
        }
    }
    nearest->fault->region = REGION_GLOBAL;
    return is_inside && nearest->distance != UINTPTR_MAX;
}

static uintptr_t next_number(const char **cursor) {
    uintptr_t number = parse_number(cursor, 10);
    if (**cursor) ++*cursor;
    return number;
}

// The description is a count, then "offset size name-length name:line" for each variable.
static bool describe_local(struct nearest *nearest) {
    uintptr_t base = round_down(nearest->address, GRANULE);
    while (*shadow_of(base) != SHADOW_STACK_LEFT)
        if (nearest->address - (base -= GRANULE) > SEARCH_BYTES) return false;
    while (*shadow_of(base - GRANULE) == SHADOW_STACK_LEFT) base -= GRANULE;
    if (!is_on_a_stack(base) || *(uintptr_t *)base != FRAME_MAGIC) return false;
    const char *cursor = ((const char **)base)[1];
    for (uintptr_t count = next_number(&cursor); count > 0; count--) {
        uintptr_t offset = next_number(&cursor), size = next_number(&cursor), length = next_number(&cursor);
        weigh(nearest, base + offset, size, cursor, length);
        cursor += length + 1;
    }
    return true;
}

static void describe_alloca(uintptr_t address, uint8_t mark, struct fault_event *fault) {
    int step = mark == SHADOW_ALLOCA_LEFT ? GRANULE : -GRANULE;
    uintptr_t start = round_down(address, GRANULE);
    while (*shadow_of(start) == mark) start += step;
    while (*shadow_of(start - GRANULE) < GRANULE && address - start + SEARCH_BYTES < 2 * (uintptr_t)SEARCH_BYTES)
        start -= GRANULE;
    uintptr_t end = shadow_first_marked(start, SEARCH_BYTES);
    fault->kind = mark == SHADOW_ALLOCA_LEFT ? FAULT_UNDERRUN : FAULT_OVERRUN;
    fault->size = end ? end - start : 0;
    fault->offset = (int64_t)(address - start);
}

bool variable_describe(uintptr_t address, struct fault_event *fault) {
    struct nearest nearest = {address, UINTPTR_MAX, fault};
    uint8_t mark = *shadow_of(*shadow_of(address) < GRANULE ? address + GRANULE : address);
    if (mark == SHADOW_GLOBAL || !is_on_a_stack(address)) return mark == SHADOW_GLOBAL && describe_global(&nearest);
    fault->region = REGION_STACK;
    if (mark != SHADOW_ALLOCA_LEFT && mark != SHADOW_ALLOCA_RIGHT) return describe_local(&nearest);
    describe_alloca(address, mark, fault);
    return true;
}

EXPORT void register_globals(const struct global *globals, size_t count) __asm__("__asan_register_globals");
void register_globals(const struct global *globals, size_t count) {
    ensure_started();
    if (!global_lists.base) zone_open(&global_lists, MAX_GLOBAL_LISTS * sizeof(struct global_list));
    struct global_list *list = zone_take(&global_lists, sizeof *list);
    if (!list) return;
    *list = (struct global_list){globals, count};
    for (const struct global *global = globals; global < globals + count; global++) {
        if (global->start % GRANULE) continue;
        uintptr_t end = global->start + global->size, redzone = round_up(end, GRANULE);
        shadow_fill(redzone, global->start + global->size_with_redzone - redzone, SHADOW_GLOBAL);
        if (end != redzone) *shadow_of(end) = end % GRANULE;
    }
}

EXPORT void unregister_globals(const struct global *globals, size_t count) __asm__("__asan_unregister_globals");
void unregister_globals(const struct global *globals, size_t count) {
    // At exit, the program's own globals are not going anywhere.
    if (within(program_code, CALLER->return_address)) return;
    struct global_list *lists = (void *)global_lists.base;
    for (struct global_list *list = lists; list < lists + global_lists.used / sizeof *list; list++)
        if (list->items == globals) list->count = 0;
    for (const struct global *global = globals; global < globals + count; global++)
        shadow_reset((struct range){global->start, global->start + global->size_with_redzone});
}
