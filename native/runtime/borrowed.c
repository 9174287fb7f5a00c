// The buffers that a driver lends to a function. Each has a slot of address space in which only its own pages can be
// touched. The slots are no part of what a rollback restores, so lending needs no fork.
#include "access.h"
#include "driver.h"
#include <sys/mman.h>

// Wide enough that an index of 32 bits which has wrapped round still lands in its buffer's slot.
#define WIDEST_SLOT ((size_t)64 << 30)
enum { SLOTS = 2 * MAX_ARGUMENTS, NARROWEST_SLOT = 16 << 20, MARGIN = 64 };

enum loan_state { LOAN_NONE, LOAN_LENT, LOAN_RECALLED };

static struct loan {
    struct range buffer, pages;
    enum loan_state state;
    uint32_t flags;
} * loans;
static size_t slot_bytes;
struct range borrowed_area;

void borrowed_start(void) {
    loans = scratch_reserve(SLOTS * sizeof *loans);
    for (slot_bytes = WIDEST_SLOT; slot_bytes >= NARROWEST_SLOT; slot_bytes /= 8) {
        long base = SYS(mmap, 0, SLOTS * slot_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
        if (base < 0) continue;
        borrowed_area = (struct range){(uintptr_t)base, (uintptr_t)base + SLOTS * slot_bytes};
        return;
    }
    runtime_fail("cannot reserve address space for buffers; lift 'ulimit -v'");
}

static void protect(const struct loan *loan, int protection) {
    if (SYS(mprotect, loan->pages.start, loan->pages.end - loan->pages.start, protection) < 0)
        runtime_fail("cannot protect a buffer");
}

// A page more on each side, so that the compiler's check comes before the page fault and can tell the size.
static void poison(const struct loan *loan) {
    shadow_fill(loan->pages.start - page_size, loan->pages.end - loan->pages.start + 2 * page_size, SHADOW_HEAP);
}

static struct range guarded_range(const struct loan *loan) {
    return (struct range){larger(loan->buffer.start - GUARD_BYTES, loan->pages.start),
                          smaller(loan->buffer.end + GUARD_BYTES, loan->pages.end)};
}

char *borrowed_lend(unsigned slot, const struct argument *argument, enum fence layout, const char *contents) {
    struct loan *loan = &loans[slot];
    size_t size = argument->value, span = round_up(size + 2 * (size_t)MARGIN, page_size);
    uintptr_t base = borrowed_area.start + slot * slot_bytes + slot_bytes / 4;
    uintptr_t start = base + (layout == FENCE_END ? span - size : layout == FENCE_START ? 0 : MARGIN);
    *loan = (struct loan){{start, start + size}, {base, base + span}, LOAN_LENT, argument->flags};
    protect(loan, PROT_READ | PROT_WRITE);
    struct range guarded = guarded_range(loan);
    fill_bytes((void *)base, 0, span);
    fill_bytes((void *)guarded.start, GUARD_BEFORE, start - guarded.start);
    copy_bytes((void *)start, contents, argument->contents_size);
    fill_bytes((void *)loan->buffer.end, GUARD_AFTER, guarded.end - loan->buffer.end);
    poison(loan);
    shadow_allow(round_down(start, GRANULE), start % GRANULE + size);
    if (argument->flags & BUFFER_CONST) protect(loan, PROT_READ);
    return (char *)start;
}

void borrowed_recall(void) {
    for (struct loan *loan = loans; loan < loans + MAX_ARGUMENTS; loan++) {
        if (loan->state != LOAN_LENT || loan->flags & BUFFER_KEPT) continue;
        protect(loan, PROT_NONE);
        poison(loan);
        loan->state = LOAN_RECALLED;
    }
}

void borrowed_reset(void) {
    for (struct loan *loan = loans; loan < loans + SLOTS; loan++) {
        if (loan->state == LOAN_LENT) protect(loan, PROT_NONE);
        loan->state = LOAN_NONE;
    }
}

static const struct loan *loan_near(uintptr_t address) {
    if (!within(borrowed_area, address)) return NULL;
    const struct loan *loan = &loans[(address - borrowed_area.start) / slot_bytes];
    return loan->state == LOAN_NONE ? NULL : loan;
}

int borrowed_position(uintptr_t address) {
    const struct loan *loan = loan_near(address);
    if (!loan || loan->flags & BUFFER_KEPT || address < loan->buffer.start || address > loan->buffer.end) return -1;
    return (int)(loan - loans);
}

struct range borrowed_output(unsigned slot) {
    const struct loan *loan = &loans[slot];
    return loan->state == LOAN_LENT && !(loan->flags & BUFFER_CONST) ? loan->buffer : (struct range){0, 0};
}

static void describe(const struct loan *loan, uintptr_t address, enum fault_kind kind, struct fault_event *fault) {
    fault->kind = loan->state == LOAN_RECALLED ? FAULT_LATE_USE : kind;
    fault->region = REGION_BORROWED;
    fault->size = loan->buffer.end - loan->buffer.start;
    fault->offset = (int64_t)(address - loan->buffer.start);
    fault->returns = (uint32_t)(loan - loans);
}

bool borrowed_describe(uintptr_t start, size_t size, struct fault_event *fault) {
    const struct loan *loan = loan_near(start);
    if (!loan) return false;
    if (loan->state == LOAN_LENT && within(loan->buffer, start) && size <= loan->buffer.end - start) return false;
    if (start < loan->buffer.start)
        describe(loan, start, FAULT_UNDERRUN, fault);
    else
        describe(loan, larger(start, loan->buffer.end), FAULT_OVERRUN, fault);
    return true;
}

void borrowed_describe_page_fault(uintptr_t address, struct fault_event *fault) {
    const struct loan *loan = loan_near(address);
    if (!loan) return;
    if (!borrowed_describe(address, 1, fault)) describe(loan, address, FAULT_CONST_WRITE, fault);
    fault->count = 0;
}

void borrowed_describe_free(uintptr_t address, struct fault_event *fault) {
    const struct loan *loan = loan_near(address);
    if (loan) describe(loan, address, FAULT_INVALID_FREE, fault);
}

// Code that the compiler did not check has written there.
static void check_guard(struct range guard, uint8_t value) {
    for (uintptr_t at = guard.start; at < guard.end; at++) {
        if (*(uint8_t *)at == value) continue;
        struct fault_event fault = {.flags = FAULT_WRITE | FAULT_DAMAGE};
        borrowed_describe(at, 1, &fault);
        report_fatal(&fault, NULL, SIGABRT);
    }
}

void borrowed_check_guards(void) {
    for (const struct loan *loan = loans; loan < loans + MAX_ARGUMENTS; loan++) {
        if (loan->state != LOAN_LENT) continue;
        struct range guarded = guarded_range(loan);
        check_guard((struct range){loan->buffer.end, guarded.end}, GUARD_AFTER);
        check_guard((struct range){guarded.start, loan->buffer.start}, GUARD_BEFORE);
    }
}
