// The launcher's command line.
#pragma once
#include <stdbool.h>
#include <stddef.h>

struct options {
    char **command;
    char **writable; // real paths
    size_t writable_count;
    const char *cwd;
    const char *preload;
    int report_fd; // -1 for none
    int owner;     // the process that asked for the command; 0 if unknown
    bool network;
    bool unconfined;
    bool channel;
    bool merge_output;
    bool probe;
    long max_memory_mib;
    long max_file_mib;
    long max_tasks;
};

extern struct options options;

void parse_options(int argc, char **argv);
