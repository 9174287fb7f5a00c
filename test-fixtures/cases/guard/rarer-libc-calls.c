#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>

static int fails(void) {
    void *block = malloc(1);
    free(block);
    return !block;
}

int main(void) {
    char text[8], digits[4] = "1234", *rest = digits;
    wchar_t wide[4];
    void *freed = calloc(1, 64);
    if (!freed) return 1;
    free(freed);
    if (fails()) return !memccpy(text, "0123456789", '9', 10); // EXPECT overrun
    if (fails()) return !wcsncpy(wide, L"abcdefg", 6); // EXPECT overrun
    if (fails()) return swprintf(wide, 20, L"%d", 123456); // EXPECT overrun
    if (fails()) return !mbstowcs(wide, "abcdef", 10); // EXPECT overrun
    if (fails()) return !ctime_r(&(time_t){0}, text); // EXPECT overrun
    if (fails()) return !memrchr(digits, 'z', 6); // EXPECT overrun
    if (fails()) return !strchrnul(digits, 'z'); // EXPECT overrun
    if (fails()) return !strtoll(digits, NULL, 10); // EXPECT overrun
    if (fails()) return !strsep(&rest, ","); // EXPECT overrun
    if (fails()) return atof(freed) > 0; // EXPECT use-after-free
    if (fails()) return pthread_cond_signal(freed); // EXPECT use-after-free
    if (fails()) return pthread_mutex_destroy(freed); // EXPECT use-after-free
    if (fails()) return sem_post(freed); // EXPECT use-after-free
    return 0;
}
