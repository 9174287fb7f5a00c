#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    DIR *folder = opendir("."); // EXPECT fd-leak
    if (!folder) return 1;
    FILE *command = popen("echo x", "r"); // EXPECT fd-leak
    if (!command) return 1;
    FILE *kept = fopen("/dev/null", "r");
    if (!kept) return 1;
    while (fgetc(command) != EOF) {}
    pclose(command);
    closedir(folder);
    return 0;
}
