// Whose code an address is, and call stacks of the user's code.
#pragma once
#include "base.h"
#include <ucontext.h>
#pragma GCC visibility push(hidden)

struct frame {
    struct frame *parent;
    uintptr_t return_address;
};
// In an exported function: its own frame, which leads to whoever called it.
#define CALLER ((struct frame *)__builtin_frame_address(0))

// modules.c
extern struct range program_code, program_image, runtime_image; // empty until the runtime is engaged
void modules_refresh(void);
bool module_locate(uintptr_t address, struct code_address *located);
bool is_user_path(const char *path);
ALWAYS_INLINE bool is_user_code(uintptr_t address) {
    struct code_address unused;
    return LIKELY(within(program_code, address)) || module_locate(address, &unused);
}
ALWAYS_INLINE bool is_user_call(const struct frame *caller) { return is_user_code(caller->return_address); }

// stack.c. A stack is known by its id, which is 0 for none.
struct stack {
    uint64_t key;
    uint32_t depth;
    struct code_address addresses[];
};
extern PER_THREAD struct range thread_stack;

void stacks_start(void);
void stacks_forget_addresses(void);
ALWAYS_INLINE struct stack *stack_at(uint32_t id) { return (struct stack *)(channel->stacks.nodes + id); }
ALWAYS_INLINE uint64_t stack_key(uint32_t id) { return id ? stack_at(id)->key : 0; }
ALWAYS_INLINE bool is_parent_frame(const struct frame *parent, const void *child) {
    return (const void *)parent > child && within(thread_stack, (uintptr_t)(parent + 1)) && !((uintptr_t)parent % 8);
}
uint32_t stack_of(const struct frame *caller);
uint32_t stack_of_signal(const ucontext_t *context);
// The calls that repeat in the stack, in a fixed order wherever it overflowed; else the stack itself.
uint32_t stack_of_recursion(const ucontext_t *context);
// A smashed stack makes the unwinder fault. If it is at work, this leaves it and does not return.
void stack_abandon_unwinding(void);

// returns.c
struct block;
void returns_start(void);
void returns_watch(struct block *block, struct frame *caller);
uintptr_t returns_original(const struct frame *frame);
// The unwinder cannot see past a watched frame.
void returns_suspend(void);
void returns_resume(void);
extern const char return_trampoline[];

#if defined(__x86_64__)
#define CONTEXT_PC(context) ((context)->uc_mcontext.gregs[REG_RIP])
#define CONTEXT_SP(context) ((context)->uc_mcontext.gregs[REG_RSP])
#define CONTEXT_FP(context) ((context)->uc_mcontext.gregs[REG_RBP])
#else
#define CONTEXT_PC(context) ((context)->uc_mcontext.pc)
#define CONTEXT_SP(context) ((context)->uc_mcontext.sp)
#define CONTEXT_FP(context) ((context)->uc_mcontext.regs[29])
#endif

#pragma GCC visibility pop
