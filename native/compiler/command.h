// A compiler's command line, taken apart.
#pragma once
#include "plan.h"

struct source {
    const char *path;
    const char *language; // from -x, or NULL
    size_t position;      // in `link`
};

struct command {
    struct words options;            // neither inputs, outputs nor dependency options
    struct words link;               // options and inputs in their order
    struct words dependency_options; // -MT, -MP and the like
    const char *dependency_file, *output;
    bool compile_only, relocatable, wants_dependencies;
    struct source *sources;
    size_t source_count, other_input_count;
};

// Leaves out the options that the plan drops.
struct command parse_command(struct words arguments);
