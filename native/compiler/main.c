// Stands in for a compiler: compiles each source on its own with Ordeal's flags, records what it read, and links the
// runtime. It is native because a build calls it once for each file, and starting Node would cost more than compiling.
#include "command.h"
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static struct plan plan;

static int run(struct words command, bool quietly) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (quietly) posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    int status;
    if (posix_spawn(&child, command.items[0], &actions, NULL, command.items, environ) != 0) die(command.items[0]);
    if (waitpid(child, &status, 0) < 0) die(command.items[0]);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

static struct words joined(struct words first, struct words second) {
    struct words both = {0};
    add_all(&both, first);
    add_all(&both, second);
    return both;
}

static char *new_id(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return format("%08x%08x%08x", (unsigned)now.tv_sec, (unsigned)now.tv_nsec, (unsigned)getpid());
}

static char *record_path(const char *id, const char *extension) {
    return format("%s/%s%s", plan.records.items[0], id, extension);
}

// The working folder and `words`, each ending in NUL. The file appears whole or not at all.
static void write_record(const char *id, const char *extension, struct words words) {
    char *draft = record_path(id, ".draft"), *folder = getcwd(NULL, 0);
    FILE *file = fopen(draft, "we");
    if (!file || !folder) die(draft);
    fprintf(file, "%s%c", folder, 0);
    for (size_t i = 0; i < words.count; i++) fprintf(file, "%s%c", words.items[i], 0);
    if (fclose(file) != 0 || rename(draft, record_path(id, extension)) != 0) die(draft);
}

static char *with_extension(const char *path, const char *extension) {
    const char *dot = strrchr(basename(path), '.');
    return format("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, extension);
}

static bool is_c(const struct source *source) {
    if (source->language) return strcmp(source->language, "c") == 0;
    return strcmp(with_extension(source->path, ".c"), source->path) == 0;
}

// The build may rely on the dependency file that it asked for.
static void hand_over_dependencies(const struct command *command, const char *ours, const char *object) {
    size_t size;
    char *bytes = command->compile_only && command->dependency_options.count ? read_file(ours, &size) : NULL;
    if (bytes)
        write_file(command->dependency_file ? command->dependency_file : with_extension(object, ".d"), bytes, size);
}

static int compile(const char *name, const struct command *command, const struct source *source, const char *object) {
    char *id = new_id(), *dependencies = record_path(id, ".d");
    struct words words = joined(plan.compiler, command->options);
    if (is_c(source)) add_all(&words, parse_command(&plan, plan.user_compile).options);
    add_all(&words, plan.every_language);
    if (is_c(source)) add_all(&words, plan.c_only);
    add_all(&words, command->dependency_options);
    bool lists_dependencies = matches_any(command->dependency_options, "-MD") || //
                              matches_any(command->dependency_options, "-MMD");
    if (!lists_dependencies) add(&words, "-MD");
    if (source->language) add(&words, format("-x%s", source->language));
    const char *rest[] = {
        format("-DORDEAL_MARK=\"ordeal-mark:%s\"", id), "-MF", dependencies, "-c", source->path, "-o", object};
    for (size_t i = 0; i < sizeof rest / sizeof *rest; i++) add(&words, rest[i]);

    int status = is_c(source) ? run(joined(words, plan.strict), true) : run(words, false);
    if (status != 0 && is_c(source)) status = run(joined(words, plan.lenient), false);
    if (status != 0) return status;

    hand_over_dependencies(command, dependencies, object);
    struct words record = {0};
    add(&record, source->path);
    add(&record, name);
    write_record(id, ".compiled", joined(record, command->options));
    return 0;
}

static int compile_each(const char *name, const struct command *command) {
    int status = 0;
    for (size_t i = 0; i < command->source_count; i++) {
        const struct source *source = &command->sources[i];
        const char *object = command->output ? command->output : with_extension(basename(source->path), ".o");
        if (!command->compile_only) object = command->link.items[source->position] = record_path(new_id(), ".o");
        status |= compile(name, command, source, object);
    }
    if (status != 0 || !command->compile_only || command->other_input_count == 0) return status;

    // What is left is plain assembly, which needs no change.
    struct words words = joined(plan.compiler, command->link);
    for (size_t i = 0; i < command->source_count; i++)
        words.items[plan.compiler.count + command->sources[i].position] = "-c";
    return run(words, false);
}

static int link_objects(const struct command *command) {
    struct words inputs = command->link;
    if (!command->relocatable)
        inputs = joined(joined(plan.link_first, inputs), joined(parse_command(&plan, plan.user_link).link, plan.link));
    struct words words = joined(plan.compiler, inputs);
    add(&words, "-o");
    add(&words, command->output ? command->output : "a.out");
    return run(words, false);
}

// Feature tests and requests for anything but code must get the real compiler's own answer.
static bool is_left_alone(struct words arguments, const struct command *command) {
    if (matches_any(plan.probes, getcwd(NULL, 0))) return true;
    for (size_t i = 0; i < arguments.count; i++)
        if (matches_any(plan.untouched, arguments.items[i])) return true;
    for (size_t i = 0; i < command->source_count; i++)
        if (matches_any(plan.probes, command->sources[i].path)) return true;
    return command->source_count == 0 && (command->compile_only || command->other_input_count == 0);
}

int main(int argc, char **argv) {
    plan = read_plan();
    // Without this, a compiler that is itself a wrapper would find this program again.
    if (plan.search_path.count) setenv("PATH", plan.search_path.items[0], 1);
    struct words arguments = {argv + 1, (size_t)argc - 1};
    struct command command = parse_command(&plan, arguments);
    if (!plan.compiler.count) return 0; // called as strip
    if (is_left_alone(arguments, &command)) return run(joined(plan.compiler, arguments), false);

    argv[0] = basename(argv[0]);
    int status = compile_each(argv[0], &command);
    if (status == 0 && !command.compile_only) status = link_objects(&command);
    if (status != 0) write_record(new_id(), ".failed", (struct words){argv, (size_t)argc});
    return status;
}
