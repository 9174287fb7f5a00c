#include "options.h"

#include "report.h"
#include "supervision.h"
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct options options = {.report_fd = -1, .max_memory_mib = 4096, .max_file_mib = 1024, .max_tasks = 2048};

static const struct option KNOWN[] = {
    {"write", required_argument, NULL, 'w'},          {"cwd", required_argument, NULL, 'd'},
    {"preload", required_argument, NULL, 'l'},        {"report", optional_argument, NULL, 'r'},
    {"owner", required_argument, NULL, 'O'},          {"network", no_argument, NULL, 'n'},
    {"unconfined", no_argument, NULL, 'u'},           {"channel", no_argument, NULL, 'c'},
    {"merge-output", no_argument, NULL, 'o'},         {"probe", no_argument, NULL, 'p'},
    {"max-memory-mib", required_argument, NULL, 'M'}, {"max-file-mib", required_argument, NULL, 'F'},
    {"max-tasks", required_argument, NULL, 'T'},      {0},
};

static int positive_number(const char *text) {
    char *end;
    long number = strtol(text, &end, 10);
    if (*end || number <= 0 || number > INT_MAX) fail("Expected a positive number, not \"%s\".", text);
    return (int)number;
}

static int report_fd_from(const char *text) { return text ? positive_number(text) : FD_REPORT; }

static void resolve_writable_paths(void) {
    for (size_t i = 0; i < options.writable_count; i++) {
        char *real = realpath(options.writable[i], NULL);
        if (!real) fail("Cannot allow writing to %s: %s.", options.writable[i], strerror(errno));
        options.writable[i] = real;
    }
}

void parse_options(int argc, char **argv) {
    options.writable = calloc(argc, sizeof(char *));
    if (!options.writable) fail_call("calloc");
    opterr = 0;
    for (int option; (option = getopt_long(argc, argv, "+", KNOWN, NULL)) != -1;) {
        switch (option) {
        case 'w': options.writable[options.writable_count++] = optarg; break;
        case 'd': options.cwd = optarg; break;
        case 'l': options.preload = optarg; break;
        case 'r': options.report_fd = report_fd_from(optarg); break;
        case 'O': options.owner = positive_number(optarg); break;
        case 'n': options.network = true; break;
        case 'u': options.unconfined = true; break;
        case 'c': options.channel = true; break;
        case 'o': options.merge_output = true; break;
        case 'p': options.probe = true; break;
        case 'M': options.max_memory_mib = positive_number(optarg); break;
        case 'F': options.max_file_mib = positive_number(optarg); break;
        case 'T': options.max_tasks = positive_number(optarg); break;
        default: fail("Unknown or incomplete option %s.", argv[optind - 1]);
        }
    }
    options.command = argv + optind;
    if (!options.probe && optind == argc) fail("No command was given.");
    resolve_writable_paths();
}
