#include "record.h"
#include "plan.h"
#include <stdio.h>
#include <time.h>
#include <unistd.h>

char *new_id(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return format("%08x%08x%08x", (unsigned)now.tv_sec, (unsigned)now.tv_nsec, (unsigned)getpid());
}

char *record_path(const char *id, const char *extension) {
    return format("%s/%s%s", plan.records.items[0], id, extension);
}

void write_record(const char *id, const char *extension, struct words words) {
    char *draft = record_path(id, ".draft"), *folder = getcwd(NULL, 0);
    FILE *file = fopen(draft, "we");
    if (!file || !folder) die(draft);
    fprintf(file, "%s%c", folder, 0);
    for (size_t i = 0; i < words.count; i++) fprintf(file, "%s%c", words.items[i], 0);
    if (fclose(file) != 0 || rename(draft, record_path(id, extension)) != 0) die(draft);
}
