// Small programs that the editor's tests share.

/** Loses the block of line 6 when the call of line 8 fails. */
export const LEAKY = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    char *user = strdup("user");
    if (!user) return 1;
    char *host = strdup("host");
    if (!host) return 1;
    if (argc > 5) free(strdup(argv[5]));
    free(user);
    free(host);
    return 0;
}
`;

export const MENDED = LEAKY.replace('if (!host) return 1;', 'if (!host) { free(user); return 1; }');

/** Allocates on line 5, fails on line 7, frees on line 8 and uses on line 9. */
export const USES_FREED = `#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int *count = calloc(1, sizeof *count);
    if (!count) return 1;
    char *name = malloc(8);
    if (!name) { fputs("no room\\n", stderr); free(count); }
    int status = 1 + count[0];
    free(name);
    if (name) free(count);
    return status - 1;
}
`;

/** Leaks on line 7, but only when it is given an argument. */
export const WANTS_ARGUMENTS = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    if (argc < 2) { fprintf(stderr, "usage: %s NAME\\n", argv[0]); return 2; }
    char *name = strdup(argv[1]);
    char *copy = strdup(argv[1]);
    if (!copy) return 1;
    free(name);
    free(copy);
    return 0;
}
`;

/** Keeps its caller's buffer on line 6. */
export const STASHES = `#include <stddef.h>

static unsigned char *pending;

void submit(unsigned char *buf, size_t len) {
    if (len > 0) pending = buf;
}

void flush(void) {
    if (pending) pending[0] = 0;
}
`;

/** Leaks on line 5 when line 7 fails, and then keeps its run going until it is stopped. */
export const LEAKS_THEN_WAITS = `#include <stdlib.h>
#include <unistd.h>

int main(void) {
    char *first = malloc(1);
    if (!first) return 1;
    char *second = malloc(1);
    if (!second) return 1;
    char *third = malloc(1);
    if (!third) for (volatile int spin = 0;; spin = !spin) continue;
    free(first);
    free(second);
    free(third);
    return 0;
}
`;

/** `shared.c` is part of two programs, and leaks on line 4 only in `two`. */
export const TWO_PROGRAMS = {
  'shared.c':
    '#include <stdlib.h>\n\nint work(int keep) {\n    char *block = malloc(4);\n    if (!keep) free(block);\n    return 0;\n}\n',
  'one.c': 'int work(int);\nint main(void) { return work(0); }\n',
  'two.c': 'int work(int);\nint main(void) { return work(1); }\n',
};
