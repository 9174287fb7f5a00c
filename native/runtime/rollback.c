// Makes a failure run in place: saves the writable memory, lets the run go to its end, and puts the memory back.
// dispatch.c sees to it that nothing else changes. Whatever is in doubt, or new, is left to a fork.
#include "access.h"
#include "heap.h"
#include "run.h"
#include "shadow.h"

bool running_in_place;

#if defined(__x86_64__)

// Beyond this, copying costs more than forking.
enum { MAX_SAVED_BYTES = 4 << 20, MAX_PIECES = 512, GIVE_UP_ALLOWANCE = 8 };

struct registers {
    uint64_t rbx, rbp, r12, r13, r14, r15, rsp, rip;
    uint32_t mxcsr, x87_control;
};

// None of this is rolled back.
static struct checkpoint {
    struct registers registers;
    bool disabled;
    unsigned ended, given_up;
    enum attempt result;
    enum outcome outcome;
    uintptr_t lowest_frame;
    size_t fixed_count, count; // the first pieces are mappings, which stay until a system call may change them
    struct range pieces[MAX_PIECES];
    _Alignas(64) char copy[MAX_SAVED_BYTES];
} * checkpoint;

__attribute__((returns_twice)) HIDDEN int registers_save(struct registers *);
// Calls `restore` on the stack below the saved one, then returns from registers_save again.
_Noreturn HIDDEN void registers_resume(const struct registers *, void (*restore)(void));
__asm__(".text\n.globl registers_save, registers_resume\n.hidden registers_save, registers_resume\nregisters_save:\n"
        "  mov %rbx, (%rdi)\n  mov %rbp, 8(%rdi)\n  mov %r12, 16(%rdi)\n  mov %r13, 24(%rdi)\n  mov %r14, 32(%rdi)\n"
        "  mov %r15, 40(%rdi)\n  lea 8(%rsp), %rax\n  mov %rax, 48(%rdi)\n  mov (%rsp), %rax\n  mov %rax, 56(%rdi)\n"
        "  stmxcsr 64(%rdi)\n  fnstcw 68(%rdi)\n  xor %eax, %eax\n  ret\n"
        "registers_resume:\n"
        "  mov %rdi, %rbx\n  mov 48(%rdi), %rax\n  lea -256(%rax), %rsp\n  and $-16, %rsp\n  call *%rsi\n"
        "  mov %rbx, %rdi\n  mov (%rdi), %rbx\n  mov 8(%rdi), %rbp\n  mov 16(%rdi), %r12\n  mov 24(%rdi), %r13\n"
        "  mov 32(%rdi), %r14\n  mov 40(%rdi), %r15\n  mov 48(%rdi), %rsp\n  ldmxcsr 64(%rdi)\n  fldcw 68(%rdi)\n"
        "  mov $1, %eax\n  jmp *56(%rdi)");

static bool add_piece(uintptr_t start, uintptr_t end) {
    if (checkpoint->count == MAX_PIECES) return false;
    checkpoint->pieces[checkpoint->count++] = (struct range){start, end};
    return true;
}

static bool add_with_shadow(uintptr_t start, uintptr_t end) {
    return add_piece(start, end) && add_piece((uintptr_t)shadow_of(start), (uintptr_t)shadow_of(end));
}

static bool list_mappings(void) {
    struct mappings mappings = mappings_read();
    checkpoint->count = 0;
    for (const struct mapping *mapping = mappings.items; mapping < mappings.items + mappings.count; mapping++) {
        if (!mapping->writable || within(thread_stack, mapping->range.end - 1)) continue;
        if (!add_with_shadow(mapping->range.start, mapping->range.end)) return false;
    }
    checkpoint->fixed_count = checkpoint->count;
    return mappings.count;
}

static bool list_pieces(void) {
    if (!dispatching && !(list_mappings() && dispatch_start())) return false;
    checkpoint->count = checkpoint->fixed_count;
    bool fits = add_with_shadow(checkpoint->registers.rsp, thread_stack.end);
    for (const struct zone *zone = saved_zones; zone && fits; zone = zone->next_saved) {
        uintptr_t start = (uintptr_t)zone->base;
        fits = (zone == &heap.arena ? add_with_shadow : add_piece)(start, start + zone->used);
    }
    size_t bytes = 0;
    for (size_t i = 0; i < checkpoint->count; i++)
        bytes += round_up(checkpoint->pieces[i].end - checkpoint->pieces[i].start, 64);
    return fits && bytes <= MAX_SAVED_BYTES;
}

static void transfer(bool saving) {
    struct checkpoint *saved = checkpoint;
    char *copy = saved->copy;
    for (const struct range *piece = saved->pieces; piece < saved->pieces + saved->count; piece++) {
        size_t size = piece->end - piece->start;
        if (saving)
            copy_bytes(copy, (void *)piece->start, size);
        else
            copy_bytes((void *)piece->start, copy, size);
        copy += round_up(size, 64);
    }
}

static void restore(void) {
    transfer(false);
    // Frames that the run never returned from have left their marks.
    shadow_reset((struct range){checkpoint->lowest_frame, checkpoint->registers.rsp});
}

static uintptr_t interrupted_frame; // 0 again after the rollback

void rollback_leaves_from(uintptr_t stack_pointer) {
    if (running_in_place) interrupted_frame = round_down(stack_pointer, GRANULE);
}

static _Noreturn void go_back(enum attempt result) {
    uintptr_t here = interrupted_frame ? interrupted_frame : (uintptr_t)__builtin_frame_address(0);
    // The marks of pools and of the program's own poison outlast the frames that they are in.
    bool is_known = within(thread_stack, here) && !has_pools;
    checkpoint->lowest_frame = is_known ? smaller(here, checkpoint->registers.rsp) : thread_stack.start;
    checkpoint->result = result;
    running_in_place = false;
    channel->run.in_place = false;
    dispatch_undo();
    registers_resume(&checkpoint->registers, restore);
}

void rollback_abandon(void) {
    checkpoint->given_up++;
    go_back(ATTEMPT_GIVEN_UP);
}

void rollback_end(int wait_status) {
    checkpoint->outcome = run_conclude(wait_status, false);
    checkpoint->ended++;
    go_back(ATTEMPT_ENDED);
}

static void open_checkpoint(void) {
    if (!checkpoint) checkpoint = scratch_reserve(sizeof *checkpoint);
}

void rollback_disable(void) {
    rollback_give_up();
    open_checkpoint();
    checkpoint->disabled = true;
}

// Where most attempts are given up, only every so many points get one.
static bool is_worth_trying(void) {
    if (checkpoint->given_up <= checkpoint->ended + GIVE_UP_ALLOWANCE) return true;
    return channel->run.serial % 17 == 0;
}

enum attempt rollback_attempt(enum outcome *outcome) {
    open_checkpoint();
    if (checkpoint->disabled || !is_worth_trying()) return ATTEMPT_GIVEN_UP;
    if (!within(thread_stack, (uintptr_t)__builtin_frame_address(0))) return ATTEMPT_GIVEN_UP;
    if (registers_save(&checkpoint->registers)) {
        if (checkpoint->result == ATTEMPT_ENDED) *outcome = checkpoint->outcome;
        return checkpoint->result;
    }
    if (!list_pieces()) {
        dispatch_stop();
        checkpoint->given_up++;
        return ATTEMPT_GIVEN_UP;
    }
    transfer(true);
    running_in_place = true;
    channel->run.in_place = true;
    return ATTEMPT_BEGUN;
}

#else

enum attempt rollback_attempt(enum outcome *outcome) {
    *outcome = OUTCOME_UNTRIED;
    return ATTEMPT_GIVEN_UP;
}
void rollback_end(int wait_status) { exit_now(wait_status); }
void rollback_abandon(void) { exit_now(0); }
void rollback_disable(void) {}

#endif
