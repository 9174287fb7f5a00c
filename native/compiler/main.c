// Stands in for a compiler: compiles each source on its own with Ordeal's flags, records what it read, and links the
// runtime. It is native because a build calls it once for each file, and starting Node would cost more than compiling.
#include "arguments.h"
#include "compile.h"
#include "record.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// What is no source is plain assembly, which needs no change.
static int assemble_the_rest(const struct command *command) {
    struct words words = joined(plan.compiler, command->link);
    for (size_t i = 0; i < command->source_count; i++)
        words.items[plan.compiler.count + command->sources[i].position] = "-c";
    return run(words, false);
}

static int link_objects(const struct command *command) {
    struct words inputs = command->link;
    if (!command->relocatable)
        inputs = joined(joined(plan.link_first, inputs), joined(parse_command(plan.user_link).link, plan.link));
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
    read_plan();
    // Without this, a compiler that is itself a wrapper would find this program again.
    if (plan.search_path.count) setenv("PATH", plan.search_path.items[0], 1);
    struct words arguments = with_response_files((struct words){argv + 1, (size_t)argc - 1});
    struct command command = parse_command(arguments);
    if (!plan.compiler.count) return 0; // called as strip
    if (is_left_alone(arguments, &command)) return run(joined(plan.compiler, arguments), false);

    argv[0] = basename(argv[0]);
    int status = compile_sources(argv[0], &command);
    if (status == 0 && command.compile_only && command.other_input_count) status = assemble_the_rest(&command);
    if (status == 0 && !command.compile_only) status = link_objects(&command);
    if (status != 0) write_record(new_id(), ".failed", (struct words){argv, (size_t)argc});
    return status;
}
