#include "command.h"
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *word, const char *start) { return strncmp(word, start, strlen(start)) == 0; }

// Filters the parts of "-Wl,a,b" one by one. NULL if none is left.
static const char *kept_linker_options(const char *word) {
    const char *kept = NULL;
    char *rest = format("%s", word + strlen("-Wl,"));
    for (char *part; (part = strsep(&rest, ","));)
        if (!matches_any(plan.dropped, format("-Wl,%s", part))) kept = format("%s,%s", kept ? kept : "-Wl", part);
    return kept;
}

static void add_input(struct command *command, const char *path, const char *language) {
    bool is_source = language ? matches_any(plan.sources, format("-x%s", language)) : matches_any(plan.sources, path);
    if (is_source) {
        command->sources[command->source_count++] = (struct source){path, language, command->link.count};
        add(&command->link, path);
        return;
    }
    command->other_input_count++;
    if (language) add(&command->link, format("-x%s", language));
    add(&command->link, path);
    if (language) add(&command->link, "-xnone");
}

static void add_option(struct command *command, const char *word, const char *value) {
    if (starts_with(word, "-Wl,")) word = kept_linker_options(word);
    if (!word || matches_any(plan.dropped, value ? format("%s%s", word, value) : word)) return;
    if (strcmp(word, "-r") == 0) command->relocatable = true;
    struct words *lists[] = {&command->options, &command->link};
    for (size_t i = 0; i < 2; i++) {
        add(lists[i], word);
        if (value) add(lists[i], value);
    }
}

struct command parse_command(struct words arguments) {
    struct command command = {.sources = calloc(arguments.count + 1, sizeof(struct source))};
    if (!command.sources) die("ordeal-cc");
    const char *language = NULL;
    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i];
        const char *value = matches_any(plan.with_value, word) && i + 1 < arguments.count ? arguments.items[++i] : NULL;
        if (word[0] != '-') {
            add_input(&command, word, language);
        } else if (strcmp(word, "-c") == 0) {
            command.compile_only = true;
        } else if (starts_with(word, "-o")) {
            command.output = value ? value : word + 2;
        } else if (starts_with(word, "-x")) {
            language = value ? value : word + 2;
            if (strcmp(language, "none") == 0) language = NULL;
        } else if (starts_with(word, "-MF")) {
            command.dependency_file = value ? value : word + 3;
        } else if (starts_with(word, "-Wp,-MD,") || starts_with(word, "-Wp,-MMD,")) {
            command.dependency_file = strchr(word + strlen("-Wp,"), ',') + 1;
            command.wants_dependencies = true;
        } else if (strcmp(word, "-MD") == 0 || strcmp(word, "-MMD") == 0) {
            command.wants_dependencies = true;
        } else if (starts_with(word, "-M")) {
            add(&command.dependency_options, word);
            if (value) add(&command.dependency_options, value);
        } else {
            add_option(&command, word, value);
        }
    }
    return command;
}
