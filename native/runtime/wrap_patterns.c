// glob and regcomp, whose results the caller must give back.
#include "access.h"
#include "wrap.h"
#include <dlfcn.h>
#include <glob.h>
#include <regex.h>

// A prebuilt program's library may have a glob or regcomp of its own, of any signature, which preloading must not hide.
typedef long any_function(long, long, long, long, long, long);

static any_function *rival_of(const char *name, const void *in_libc) {
    Dl_info next, libc;
    void *found = engaged && channel->prebuilt ? dlsym(RTLD_NEXT, name) : NULL;
    bool is_rival = found && dladdr(found, &next) && dladdr(in_libc, &libc) && next.dli_fbase != libc.dli_fbase;
    return is_rival ? (any_function *)found : NULL;
}

#define UNLESS_RIVALLED(name, call)                                                                                    \
    WRAP(long, name, (long a, long b, long c, long d, long e, long f)) {                                               \
        any_function *rival = rival_of(#name, LIBC(name));                                                             \
        return rival ? rival(a, b, c, d, e, f) : (call);                                                               \
    }

static int find_paths(const char *pattern, int flags, void *on_error, glob_t *found, struct frame *caller) {
    check_string(pattern, caller);
    struct point point = point_reach(CALL_glob, caller);
    if (!(flags & GLOB_APPEND)) found->gl_pathc = 0, found->gl_pathv = NULL;
    if (point.fails) return GLOB_NOSPACE;
    size_t earlier = found->gl_pathc;
    int error = LIBC(glob)(pattern, flags, on_error, found);
    if (error) return error;
    if (!earlier) adopt(found->gl_pathv, point, caller);
    for (size_t i = earlier; i < found->gl_pathc; i++) adopt(found->gl_pathv[found->gl_offs + i], point, caller);
    return 0;
}
UNLESS_RIVALLED(glob, find_paths((char *)a, (int)b, (void *)c, (glob_t *)d, CALLER))
UNLESS_RIVALLED(glob64, find_paths((char *)a, (int)b, (void *)c, (glob_t *)d, CALLER))

// Compiled first, so that a bad pattern still gets its own error, and a failure leaves what libc's would.
static int compile_pattern(regex_t *compiled, const char *pattern, int flags, struct frame *caller) {
    check_string(pattern, caller);
    struct point point = point_reach(CALL_regcomp, caller);
    int error = LIBC(regcomp)(compiled, pattern, flags);
    if (error) return error;
    if (point.fails)
        LIBC(regfree)(compiled);
    else
        adopt(compiled->buffer, point, caller);
    return point.fails ? REG_ESPACE : 0;
}
UNLESS_RIVALLED(regcomp, compile_pattern((regex_t *)a, (char *)b, (int)c, CALLER))
