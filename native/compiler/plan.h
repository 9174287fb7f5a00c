// What to do to a compiler's command. server/src/build/flags.ts decides, and describes each field.
#pragma once
#include "words.h"

struct plan {
    struct words compiler, search_path, records, objects;
    struct words untouched, probes, with_value, dropped, sources;
    struct words user_compile, user_link;
    struct words every_language, c_only, strict, lenient, link_first, link;
};

extern struct plan plan;

// Reads the plan that lies beside the name by which this program was called.
void read_plan(void);
