/*
 * `peak_memory COMMAND` runs a shell command, and prints the most bytes of physical memory that the
 * whole machine used meanwhile beyond what it used before: page tables and servers included.
 */
#include <riffle/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define SAMPLE_PERIOD_US 1000

static uint64_t free_frames(void)
{
    struct system_info system;
    if (kernel_system_info(&system) < 0) {
        abort();
    }
    return system.free_frames;
}

int main(int count, char **arguments)
{
    if (count != 2) {
        (void)fputs("usage: peak_memory COMMAND\n", stderr);
        return 2;
    }
    uint64_t before = free_frames();
    uint64_t least = before;
    pid_t child = fork();
    if (child == 0) {
        execl("/bin/sh", "sh", "-c", arguments[1], (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    int status = -1;
    while (child > 0 && waitpid(child, &status, WNOHANG) == 0) {
        uint64_t now = free_frames();
        least = now < least ? now : least;
        usleep(SAMPLE_PERIOD_US);
    }
    printf("%lu\n", (before - least) * PAGE_BYTES);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
