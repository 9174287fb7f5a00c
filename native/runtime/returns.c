// Follows a new block up the call stack. The function that allocated it returns through a trampoline, which sees
// whether the block is the result; if so its caller is watched in turn. A leak is then put on the last holder's line.
#include "heap.h"
#include "run.h"
#include "stack.h"
#include <dlfcn.h>

enum { MAX_WATCHES = 256 };

struct watch {
    struct frame *frame;
    uintptr_t original;
    uint32_t serial;
    bool suspended;
};

static PER_THREAD struct {
    unsigned count, suspensions;
    uint32_t serial;
    struct watch items[MAX_WATCHES]; // outermost first
} watches;
static bool enabled;

// An exception cannot pass the trampoline, and a debugger cannot see past it.
void returns_start(void) {
    enabled =
        !standalone && !dlsym(RTLD_DEFAULT, "__gxx_personality_v0") && !dlsym(RTLD_DEFAULT, "__gcc_personality_v0");
}

static bool is_hooked(const struct frame *frame) { return frame->return_address == (uintptr_t)return_trampoline; }

// A frame may have been left by longjmp, or only suspended by a coroutine switch.
static void drop_innermost(void) {
    const struct watch *watch = &watches.items[--watches.count];
    if (is_hooked(watch->frame)) watch->frame->return_address = watch->original;
}

uintptr_t returns_original(const struct frame *frame) {
    unsigned low = 0, high = watches.count;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (watches.items[middle].frame == frame) return watches.items[middle].original;
        if (watches.items[middle].frame > frame)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

// Code without frame pointers leaves any value in that register, so the frame has to prove itself.
static bool follows_call(uintptr_t address) {
#if defined(__x86_64__)
    const uint8_t *code = (const uint8_t *)address;
    return code[-5] == 0xe8 || code[-2] == 0xff || code[-3] == 0xff || code[-6] == 0xff;
#else
    uint32_t instruction = ((const uint32_t *)address)[-1];
    return instruction >> 26 == 0x25 || (instruction & 0xfffffc1f) == 0xd63f0000;
#endif
}

static void watch_frame(struct block *block, struct frame *frame, const void *below) {
    block->frame = 0;
    if (!within(thread_stack, (uintptr_t)below) || !is_parent_frame(frame, below)) return;
    while (watches.count && watches.items[watches.count - 1].frame < frame) drop_innermost();
    if (watches.count && watches.items[watches.count - 1].frame == frame) {
        if (is_hooked(frame)) {
            block->frame = watches.items[watches.count - 1].serial;
            return;
        }
        watches.count--;
    }
    uintptr_t original = frame->return_address;
    if (watches.count == MAX_WATCHES || within(runtime_image, original)) return;
    if (!is_user_code(original) || !follows_call(original)) return;
    if (!watches.serial) watches.serial = (uint32_t)lineage;
    block->frame = ++watches.serial;
    watches.items[watches.count++] = (struct watch){frame, original, block->frame, false};
    frame->return_address = (uintptr_t)return_trampoline;
}

void returns_watch(struct block *block, struct frame *caller) {
    if (enabled) watch_frame(block, caller->parent, caller);
}

static void hand_on(struct block *block, uintptr_t return_address) {
    const struct stack *stack = stack_at(block->stack);
    struct code_address located;
    if (block->returns + 1u >= stack->depth || !module_locate(return_address, &located)) return;
    const struct code_address *next = &stack->addresses[block->returns + 1];
    // In a recursion the address may be one that the stack has listed already.
    if (next->module == located.module && next->offset == located.offset) block->returns++;
}

// Called by the trampoline. Returns where the function would have returned to.
HIDDEN __attribute__((used)) uintptr_t function_returned(uintptr_t result, struct frame *parent, char *stack_pointer) {
    while (watches.count > 1 && (char *)watches.items[watches.count - 2].frame < stack_pointer) watches.count--;
    struct watch watch = watches.items[--watches.count];
    struct block *block = heap_find_live(result);
    if (block && block->stack && block->frame == watch.serial) {
        hand_on(block, watch.original);
        watch_frame(block, parent, stack_pointer - 1);
    }
    return watch.original;
}

void returns_suspend(void) {
    if (watches.suspensions++) return;
    for (struct watch *watch = watches.items; watch < watches.items + watches.count; watch++) {
        watch->suspended = (void *)watch->frame > (void *)&watch || !within(thread_stack, (uintptr_t)&watch);
        watch->suspended = watch->suspended && is_hooked(watch->frame);
        if (watch->suspended) watch->frame->return_address = watch->original;
    }
}

void returns_resume(void) {
    if (--watches.suspensions) return;
    for (struct watch *watch = watches.items; watch < watches.items + watches.count; watch++)
        if (watch->suspended) watch->frame->return_address = (uintptr_t)return_trampoline;
}

// Keeps every register in which a function can return a value. Unwinders look at the byte before it, and stop.
#if defined(__x86_64__)
__asm__(".text\n.cfi_startproc\n.cfi_undefined rip\nnop\n"
        ".globl return_trampoline\n.hidden return_trampoline\nreturn_trampoline:\n"
        "  sub $48, %rsp\n  mov %rax, (%rsp)\n  mov %rdx, 8(%rsp)\n"
        "  movups %xmm0, 16(%rsp)\n  movups %xmm1, 32(%rsp)\n"
        "  mov %rax, %rdi\n  mov %rbp, %rsi\n  lea 48(%rsp), %rdx\n  call function_returned\n  mov %rax, %r11\n"
        "  mov (%rsp), %rax\n  mov 8(%rsp), %rdx\n  movups 16(%rsp), %xmm0\n  movups 32(%rsp), %xmm1\n"
        "  add $48, %rsp\n  jmp *%r11\n.cfi_endproc");
#else
__asm__(".text\n.cfi_startproc\n.cfi_undefined x30\nnop\n"
        ".globl return_trampoline\n.hidden return_trampoline\nreturn_trampoline:\n"
        "  sub sp, sp, #80\n  stp x0, x1, [sp]\n  stp q0, q1, [sp, #16]\n  stp q2, q3, [sp, #48]\n"
        "  mov x1, x29\n  add x2, sp, #80\n  bl function_returned\n  mov x30, x0\n"
        "  ldp x0, x1, [sp]\n  ldp q0, q1, [sp, #16]\n  ldp q2, q3, [sp, #48]\n"
        "  add sp, sp, #80\n  ret\n.cfi_endproc");
#endif
