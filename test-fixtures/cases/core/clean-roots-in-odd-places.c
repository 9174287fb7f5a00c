// Every block is still reachable at exit, by a way that is easy to overlook.
#define _GNU_SOURCE
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static __thread char *per_thread;
static char *interior, *past_end;
static void *tree;
static struct __attribute__((packed)) { char tag; char *text; } packed;

static int compare(const void *a, const void *b) { return strcmp(a, b); }

static void leave(char *held) {
    exit(held == NULL);
}

int main(void) {
    per_thread = malloc(8);
    packed.text = malloc(8);
    if ((interior = malloc(64))) interior += 32;
    if ((past_end = malloc(64))) past_end += 64;
    void **page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED) page[9] = malloc(8);
    char *setting = strdup("ORDEAL_CASE=1");
    if (setting) putenv(setting);
    char *buffer = malloc(BUFSIZ);
    if (buffer) setvbuf(stdout, buffer, _IOFBF, BUFSIZ);
    char *key = strdup("key");
    if (key) tsearch(key, &tree, compare);
    pthread_key_t slot;
    if (!pthread_key_create(&slot, NULL)) pthread_setspecific(slot, malloc(8));
    setting = buffer = key = NULL;
    leave(malloc(8));
}
