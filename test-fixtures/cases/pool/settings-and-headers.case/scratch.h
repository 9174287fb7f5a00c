struct scratch { unsigned used; char bytes[256]; };
extern struct scratch scratch;

/* ordeal: allocates size from scratch */
static __inline__ char *scratch_take(unsigned size) {
    return size > 256 - scratch.used ? 0 : scratch.bytes + (scratch.used += size) - size;
}

/* ordeal: resets scratch */
static __inline__ void scratch_clear(void) { scratch.used = 0; }
