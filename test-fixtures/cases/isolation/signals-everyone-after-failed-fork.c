// Signal 0 is never delivered, so this is harmless even with no confinement.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    pid_t child = fork(); // TRIGGER
    if (child == 0) _exit(0);
    kill(child, 0); // EXPECT stray-signal
    wait(NULL);
    return 0;
}
