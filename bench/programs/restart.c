// The least that restarting costs: restart POINTS WORKERS /path/of/program. Each worker has a folder of its own.
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **words) {
    if (count < 4) return 2;
    int points = atoi(words[1]), workers = atoi(words[2]);
    for (int worker = 1; worker <= workers; worker++) {
        if (fork()) continue;
        char text[32], *environment[] = {text, NULL};
        sprintf(text, "worker%d", worker);
        mkdir(text, 0700);
        if (chdir(text)) return 1;
        for (int point = worker; point <= points; point += workers) {
            pid_t pid;
            sprintf(text, "FAIL_AT=%d", point);
            if (posix_spawn(&pid, words[3], NULL, NULL, words + 3, environment)) return 1;
            waitpid(pid, NULL, 0);
        }
        return 0;
    }
    for (int status; wait(&status) > 0;)
        if (status) return 1;
    return 0;
}
