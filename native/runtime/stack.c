// Walks call stacks and gives each distinct one an id. Only the user's frames count, and each address only once.
#include "stack.h"
#include "zone.h"
#include <unwind.h>

enum { MAX_WALK = 256, MAX_DEPTH = 64, CACHE_SLOTS = 1024, ID_BITS = 24 };

struct walk {
    unsigned count;
    uintptr_t addresses[MAX_WALK];
};

PER_THREAD struct range thread_stack;
static PER_THREAD void **unwinder_escape;
// By hash of the raw addresses: the rest of that hash above the stack's id, in one word so that threads need no lock.
static _Atomic uint64_t *cache;

void stacks_start(void) { cache = scratch_reserve(CACHE_SLOTS * sizeof *cache); }
void stacks_forget_addresses(void) { fill_bytes((void *)cache, 0, CACHE_SLOTS * sizeof *cache); }

static bool is_among(const uintptr_t *addresses, unsigned count, uintptr_t address) {
    for (unsigned i = 0; i < count; i++)
        if (addresses[i] == address) return true;
    return false;
}

static uint32_t intern(const struct walk *walk) {
    uintptr_t distinct[MAX_DEPTH];
    struct code_address located[MAX_DEPTH];
    struct stack_event event = {0};
    for (unsigned i = 0; i < walk->count && event.depth < MAX_DEPTH; i++) {
        uintptr_t address = walk->addresses[i];
        if (is_among(distinct, event.depth, address) || !module_locate(address, &located[event.depth])) continue;
        event.key = mix(event.key, (uint64_t)located[event.depth].module << 32 | located[event.depth].offset);
        distinct[event.depth++] = address;
    }
    if (!event.depth) return 0;
    event.key = as_key(event.key);
    size_t size = event.depth * sizeof *located;
    struct stack *stack = table_find(&channel->stacks, event.key);
    if (!stack) {
        stack = table_reserve(&channel->stacks, event.key, sizeof *stack + size);
        if (!stack) return 0;
        *stack = (struct stack){.key = event.key, .depth = event.depth};
        copy_bytes(stack->addresses, located, size);
        event.id = (uint32_t)((char *)stack - channel->stacks.nodes);
        log_emit(EVENT_STACK, &event, sizeof event, located, size);
        stack = table_publish(&channel->stacks, stack);
    }
    return (uint32_t)((char *)stack - channel->stacks.nodes);
}

// Stops at the first library frame, since libraries keep no frame pointers.
ALWAYS_INLINE uint64_t walk_frames(struct walk *walk, const struct frame *frame) {
    uint64_t hash = 0;
    for (unsigned count = walk->count;; frame = frame->parent) {
        uintptr_t address = frame->return_address;
        if (address == (uintptr_t)return_trampoline) address = returns_original(frame);
        bool is_user = within(program_code, address) || (!within(runtime_image, address) && is_user_code(address));
        if (is_user) {
            walk->addresses[count++] = address;
            hash = (hash << 7 | hash >> 57) * 0x9e3779b97f4a7c15 + address;
        }
        if (!is_user || count == MAX_WALK || !is_parent_frame(frame->parent, frame)) {
            walk->count = count;
            return mix(hash, count);
        }
    }
}

static _Unwind_Reason_Code add_unwound(struct _Unwind_Context *context, void *walk_pointer) {
    struct walk *walk = walk_pointer;
    int is_exact = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &is_exact);
    if (address && is_user_code(address)) walk->addresses[walk->count++] = address + (is_exact ? 1 : 0);
    return walk->count < MAX_WALK ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static __attribute__((noinline)) void unwind(struct walk *walk) {
    void *escape[5], **outer = unwinder_escape;
    returns_suspend();
    unwinder_escape = escape;
    if (!__builtin_setjmp(escape)) _Unwind_Backtrace(add_unwound, walk);
    unwinder_escape = outer;
    returns_resume();
}

void stack_abandon_unwinding(void) {
    if (unwinder_escape) __builtin_longjmp(unwinder_escape, 1);
}

uint32_t stack_of(const struct frame *caller) {
    struct walk walk;
    walk.count = 0;
    if (UNLIKELY(channel->prebuilt || !is_user_call(caller))) {
        unwind(&walk);
        return intern(&walk);
    }
    uint64_t hash = walk_frames(&walk, caller);
    _Atomic uint64_t *slot = &cache[hash % CACHE_SLOTS];
    uint64_t cached = atomic_load_explicit(slot, memory_order_relaxed);
    if (LIKELY(cached >> ID_BITS == hash >> ID_BITS)) return (uint32_t)(cached & ((1 << ID_BITS) - 1)) * 8;
    uint32_t id = intern(&walk);
    atomic_store_explicit(slot, hash >> ID_BITS << ID_BITS | id / 8, memory_order_relaxed);
    return id;
}

static void walk_signal(struct walk *walk, const ucontext_t *context) {
    walk->count = 0;
    unwind(walk);
    if (walk->count) return;
    // A call through a bad pointer: the return address is still where the call put it.
    struct frame call = {(struct frame *)CONTEXT_FP(context), 0};
#if defined(__x86_64__)
    if (within(thread_stack, (uintptr_t)CONTEXT_SP(context))) call.return_address = *(uintptr_t *)CONTEXT_SP(context);
#else
    call.return_address = context->uc_mcontext.regs[30];
#endif
    if (is_user_call(&call)) walk->addresses[walk->count++] = call.return_address;
    if (is_parent_frame(call.parent, (void *)(CONTEXT_SP(context) - 1))) walk_frames(walk, call.parent);
}

uint32_t stack_of_signal(const ucontext_t *context) {
    struct walk walk;
    walk_signal(&walk, context);
    return intern(&walk);
}

uint32_t stack_of_recursion(const ucontext_t *context) {
    struct walk walk, cycle = {0};
    walk_signal(&walk, context);
    for (unsigned i = 0; i < walk.count; i++) {
        uintptr_t address = walk.addresses[i];
        if (!is_among(walk.addresses, i, address) || is_among(cycle.addresses, cycle.count, address)) continue;
        unsigned at = cycle.count++;
        for (; at && cycle.addresses[at - 1] > address; at--) cycle.addresses[at] = cycle.addresses[at - 1];
        cycle.addresses[at] = address;
    }
    return intern(cycle.count ? &cycle : &walk);
}
