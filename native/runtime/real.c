#include "wrap.h"
#include <dlfcn.h>

extern HIDDEN struct real first_real[] __asm__("__start_reals"), last_real[] __asm__("__stop_reals");

// By libc's handle first, because before glibc 2.36 RTLD_NEXT gives the oldest version of a symbol.
static void *look_up(const char *name) {
    static void *libc;
    if (!libc) libc = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
    void *address = dlsym(libc, name);
    return address ? address : dlsym(RTLD_NEXT, name);
}

void *real_resolve(struct real *real) {
    ensure_started();
    if (!real->address) real->address = look_up(real->name);
    if (!real->address) runtime_fail("the program calls a function that this libc lacks");
    return real->address;
}

void reals_resolve_all(void) {
    for (struct real *real = first_real; real < last_real; real++) real->address = look_up(real->name);
    dlerror();
}
