#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void *work(void *unused) { return unused; }

int main(void) {
    char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); // TRIGGER
    page[0] = 1; // EXPECT crash|null-deref
    DIR *folder = opendir(".");
    struct dirent *entry = readdir(folder); // EXPECT null-deref
    size_t length = strlen(entry->d_name); // EXPECT null-deref
    closedir(folder);
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL); // EXPECT crash|null-deref
    return length == 0;
}
