#include "filter.h"

#include "options.h"
#include "rules.h"
#include "supervision.h"
#include <linux/filter.h>
#include <unistd.h>

enum { LINEAR_SEARCH_RULES = 6 };

static struct sock_filter code[BPF_MAXINSNS];
static unsigned short length;
static bool ignores_signals;

static void emit(uint16_t operation, uint32_t operand) {
    code[length++] = (struct sock_filter){operation, 0, 0, operand};
}

static void emit_jump(uint16_t comparison, uint32_t operand, uint8_t if_true, uint8_t if_false) {
    code[length++] = (struct sock_filter){BPF_JMP | BPF_K | comparison, if_true, if_false, operand};
}

static void emit_load(size_t offset) { emit(BPF_LD | BPF_W | BPF_ABS, offset); }

static void emit_load_argument(int position) { emit_load(offsetof(struct seccomp_data, args[position - 1])); }

static void emit_return(uint32_t action) { emit(BPF_RET | BPF_K, action); }

// The distance from the jump at `from` to the next instruction that will be emitted.
static unsigned distance_from(unsigned from) { return length - from - 1; }

// Returns if the rule matches, and falls through otherwise.
static void emit_rule(const struct rule *rule) {
    unsigned jumps[TESTS_PER_RULE];
    int count = 0;
    for (; count < TESTS_PER_RULE && rule->tests[count].mask; count++) {
        const struct test *test = &rule->tests[count];
        emit_load_argument(test->argument);
        if (~test->mask) emit(BPF_ALU | BPF_AND | BPF_K, test->mask);
        jumps[count] = length;
        emit_jump(BPF_JEQ, test->value, 0, 0);
    }
    if (!(rule->purposes & GUARD)) {
        emit_load_argument(MARK_POSITION);
        emit_jump(BPF_JEQ, RUNTIME_MARK, 0, 1);
        emit_return(SECCOMP_RET_ALLOW);
    }
    emit_return(rule->purposes & MISSING ? SECCOMP_RET_ERRNO | ENOSYS : FILTER_RETURN_NOTIFY);
    for (int i = 0; i < count; i++)
        *(rule->tests[i].differs ? &code[jumps[i]].jt : &code[jumps[i]].jf) = distance_from(jumps[i]);
}

static void emit_linear_search(const struct rule **rules, size_t count) {
    for (size_t i = 0; i < count;) {
        int number = rules[i]->number;
        unsigned jump = length;
        emit_jump(BPF_JEQ, number, 0, 0);
        for (; i < count && rules[i]->number == number; i++) emit_rule(rules[i]);
        if (rules[i - 1]->tests[0].mask) emit_return(SECCOMP_RET_ALLOW);
        code[jump].jf = distance_from(jump);
    }
    emit_return(SECCOMP_RET_ALLOW);
}

// Calls without a rule are allowed by their number alone, so the kernel caches that and never runs the filter for them.
// It fills the cache by running the filter for every number, which is why a short path speeds up the start.
static void emit_search(const struct rule **rules, size_t count) {
    size_t half = count / 2;
    while (half > 0 && rules[half - 1]->number == rules[half]->number) half--;
    if (count <= LINEAR_SEARCH_RULES || half == 0) {
        emit_linear_search(rules, count);
        return;
    }
    emit_jump(BPF_JGE, rules[half]->number, 0, 1);
    unsigned jump = length;
    emit(BPF_JMP | BPF_JA, 0);
    emit_search(rules, half);
    code[jump].k = distance_from(jump);
    emit_search(rules + half, count - half);
}

static void compile_filter(void) {
    length = 0;
    emit_load(offsetof(struct seccomp_data, arch));
    emit_jump(BPF_JEQ, NATIVE_ARCHITECTURE, 1, 0);
    emit_return(FILTER_RETURN_NOTIFY);
    emit_load(offsetof(struct seccomp_data, nr));
    if (!options.unconfined) {
        // A call that is newer than the rules might change anything. This covers x32 too.
        emit_jump(BPF_JGT, NR_LAST_KNOWN, 0, 1);
        emit_return(SECCOMP_RET_ERRNO | ENOSYS);
    }
    const struct rule *rules[MAX_RULES];
    emit_search(rules, active_rules(rules));
}

static int install_with(unsigned flags) {
    // Without SPEC_ALLOW, kernels before 5.16 slow the program down with a speculation mitigation.
    flags |= FILTER_FLAG_NEW_LISTENER | FILTER_FLAG_SPEC_ALLOW;
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &(struct sock_fprog){length, code});
}

// Linux 5.0 to 5.4 can notify, but cannot let the call go on. Their first seccomp flag after that is bit 4.
static bool can_continue_calls(void) {
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, FILTER_FLAG_TSYNC_ESRCH, NULL) < 0 && errno == EFAULT;
}

int install_filter(void) {
    compile_filter();
    int listener = install_with(FILTER_FLAG_WAIT_KILLABLE_RECV);
    ignores_signals = listener >= 0;
    return listener < 0 && errno == EINVAL && can_continue_calls() ? install_with(0) : listener;
}

bool received_calls_ignore_signals(void) { return ignores_signals; }
