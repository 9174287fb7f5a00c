// Released blocks are forgotten when their memory is freed, unmapped, or left behind on the stack.
#define _GNU_SOURCE
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct arena { char *base; size_t used, size; };
static jmp_buf out;

// ordeal: allocates size from arena
static void *take(struct arena *arena, size_t size) {
    if (size > arena->size - arena->used) longjmp(out, 1);
    arena->used += size;
    return arena->base + arena->used - size;
}

// ordeal: resets arena
static void reset(struct arena *arena) { arena->used = 0; }

static int sum(const char *bytes, size_t size) {
    int total = 0;
    while (size--) total += *bytes++;
    return total;
}

static int use(struct arena *arena, char *memory, size_t size) {
    for (size_t i = 0; i < size; i++) memory[i] = 1;
    reset(arena);
    if (sum(memory, size) != (int)size) __builtin_trap();
    *arena = (struct arena){ memory, 0, size };
    take(arena, 40);
    reset(arena);
    return !take(arena, 13);
}

static void on_the_stack(struct arena *arena) {
    char memory[2048];
    use(arena, memory, sizeof memory);
}

static void on_a_variable_array(struct arena *arena, size_t size) {
    char memory[size];
    use(arena, memory, size);
}

static void leaves_by_a_jump(struct arena *arena) {
    char memory[2048];
    use(arena, memory, sizeof memory);
    take(arena, 4096);
}

int main(void) {
    static struct arena arena;
    for (int round = 0; round < 2; round++) {
        on_the_stack(&arena);
        on_the_stack(&arena);
        on_a_variable_array(&arena, 2000);
        on_a_variable_array(&arena, 2000);
        if (!setjmp(out)) leaves_by_a_jump(&arena);
        char *mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapped == MAP_FAILED) return 1;
        use(&arena, mapped, 4096);
        munmap(mapped, 4096);
    }
    for (int round = 0; round < 40; round++) {
        char *chunk = malloc(600 << 10);
        if (!chunk) return 1;
        use(&arena, chunk, 64);
        free(chunk);
    }
    return 0;
}
