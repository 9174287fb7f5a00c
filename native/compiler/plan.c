#include "plan.h"
#include <string.h>
#include <sys/auxv.h>

struct plan plan;

void read_plan(void) {
    const struct {
        const char *name;
        struct words *list;
    } fields[] = {
        {"compiler", &plan.compiler},
        {"searchPath", &plan.search_path},
        {"records", &plan.records},
        {"objects", &plan.objects},
        {"untouched", &plan.untouched},
        {"probes", &plan.probes},
        {"withValue", &plan.with_value},
        {"dropped", &plan.dropped},
        {"sources", &plan.sources},
        {"userCompile", &plan.user_compile},
        {"userLink", &plan.user_link},
        {"everyLanguage", &plan.every_language},
        {"cOnly", &plan.c_only},
        {"strict", &plan.strict},
        {"lenient", &plan.lenient},
        {"linkFirst", &plan.link_first},
        {"link", &plan.link},
    };
    // Unlike argv[0], this is a path even when the name was looked up in PATH.
    char *path = format("%s.plan", (const char *)getauxval(AT_EXECFN)); // NOLINT(performance-no-int-to-ptr)
    size_t size;
    char *bytes = read_file(path, &size);
    if (!bytes) die(path);
    // Pairs of NUL-terminated strings: a field's name, and one of its words.
    for (char *name = bytes; name < bytes + size;) {
        char *word = name + strlen(name) + 1;
        for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
            if (strcmp(fields[i].name, name) == 0) add(fields[i].list, word);
        name = word + strlen(word) + 1;
    }
}
