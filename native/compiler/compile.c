#include "compile.h"
#include "record.h"
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct job {
    const char *compiler_name;
    const struct command *command;
    const struct source *source;
};

static bool is_c(struct job job) {
    if (job.source->language) return strcmp(job.source->language, "c") == 0;
    return !strstr(job.compiler_name, "++") && strcmp(with_extension(job.source->path, ".c"), job.source->path) == 0;
}

// The build may rely on the dependency file that it asked for. System headers would only slow it down.
static void hand_over_dependencies(const char *ours, const char *theirs) {
    size_t size, kept = 0;
    char *text = read_file(ours, &size);
    if (!text) return;
    for (size_t at = 0; at < size;) {
        size_t length = strcspn(text + at, " \n");
        bool is_system = strncmp(text + at, "/usr/include/", 13) == 0 || strncmp(text + at, "/usr/lib/", 9) == 0;
        if (is_system && text[at + length - 1] != '\\')
            at += length;
        else
            for (size_t end = at + length + 1; at < end && at < size;) text[kept++] = text[at++];
    }
    write_file(theirs, text, kept);
}

static int compile(struct job job, const char *id, const char *object) {
    const struct command *command = job.command;
    char *dependencies = record_path(id, ".d");
    struct words words = joined(plan.compiler, command->options);
    if (is_c(job)) add_all(&words, parse_command(plan.user_compile).options);
    add_all(&words, plan.every_language);
    if (is_c(job)) add_all(&words, plan.c_only);
    add_all(&words, command->dependency_options);
    if (job.source->language) add(&words, format("-x%s", job.source->language));
    const char *mark = format("-DORDEAL_MARK=\"ordeal-mark:%s\"", id);
    const char *rest[] = {mark, "-MD", "-MF", dependencies, "-c", job.source->path, "-o", object};
    add_all(&words, (struct words){(char **)rest, sizeof rest / sizeof *rest});

    int status = is_c(job) ? run(joined(words, plan.strict), true) : run(words, false);
    if (status != 0 && is_c(job)) status = run(joined(words, plan.lenient), false);
    if (status != 0) return status;

    if (command->compile_only && command->wants_dependencies)
        hand_over_dependencies(dependencies, command->dependency_file ?: with_extension(object, ".d"));
    const char *subject[] = {job.source->path, job.compiler_name};
    write_record(id, ".compiled", joined((struct words){(char **)subject, 2}, command->options));
    return 0;
}

// FNV-1a, over all that tells one compilation from another but for the contents of files.
static char *shelf_for(struct job job) {
    const char *subject[] = {getcwd(NULL, 0), job.compiler_name, job.source->path, job.source->language ?: ""};
    struct words words = joined((struct words){(char **)subject, 4}, job.command->options);
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < words.count; i++)
        for (size_t at = 0, size = strlen(words.items[i]) + 1; at < size; at++)
            hash = (hash ^ (unsigned char)words.items[i][at]) * 0x100000001b3;
    return format("%s/%016jx", plan.objects.items[0], (uintmax_t)hash);
}

static bool is_newer(const char *path, const char *other) {
    struct stat a, b;
    if (stat(path, &a) != 0 || stat(other, &b) != 0) return false;
    return a.st_ctim.tv_sec != b.st_ctim.tv_sec ? a.st_ctim.tv_sec > b.st_ctim.tv_sec
                                                : a.st_ctim.tv_nsec > b.st_ctim.tv_nsec;
}

// "cc *.c" would compile everything after each edit, so its objects are kept. The ledger removes the stale ones before
// a build; the time is compared for a source that the build itself writes.
static char *kept_object(struct job job) {
    char *shelf = shelf_for(job);
    if (is_newer(shelf, job.source->path)) return shelf;
    char *id = new_id(), *object = format("%s/%s.o", plan.objects.items[0], id);
    if (compile(job, id, object) != 0) return NULL;
    unlink(shelf);
    return symlink(object, shelf) == 0 ? shelf : object;
}

static bool make_object(struct job job) {
    const struct command *command = job.command;
    bool is_kept = command->source_count > 1 && !(command->compile_only && command->wants_dependencies);
    char *id = new_id();
    const char *object = !command->compile_only ? record_path(id, ".o")
                         : command->output      ? command->output
                                                : with_extension(basename(job.source->path), ".o");
    if (!is_kept) {
        command->link.items[job.source->position] = (char *)object;
        return compile(job, id, object) == 0;
    }
    char *kept = command->link.items[job.source->position] = kept_object(job);
    size_t size;
    char *bytes = kept && command->compile_only ? read_file(kept, &size) : NULL;
    if (bytes) write_file(object, bytes, size);
    return kept;
}

int compile_sources(const char *compiler_name, const struct command *command) {
    int status = 0;
    for (size_t i = 0; i < command->source_count; i++)
        if (!make_object((struct job){compiler_name, command, &command->sources[i]})) status = 1;
    return status;
}
