/*
 * `peak_memory COMMAND` runs a shell command, and prints the most bytes of physical memory that the
 * whole machine used meanwhile beyond what it used before: page tables and servers included. It
 * builds for Linux too.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __riffle__
#include <riffle/kernel.h>
#else
#include <string.h>
#endif

#define SAMPLE_PERIOD_US 5000

#ifdef __riffle__
static uint64_t free_bytes(void)
{
    struct system_info system;
    if (kernel_system_info(&system) < 0) {
        abort();
    }
    return system.free_frames * PAGE_BYTES;
}
#else
/* Linux's usual total leaves out the free pages on each CPU's own lists, which are megabytes. */
static uint64_t free_bytes(void)
{
    FILE *zones = fopen("/proc/zoneinfo", "r");
    if (!zones) {
        abort();
    }
    uint64_t pages = 0;
    char line[BUFSIZ];
    while (fgets(line, sizeof(line), zones)) {
        if (strstr(line, " pages free ") || strstr(line, " count: ")) {
            pages += strtoull(strrchr(line, ' '), NULL, 0);
        }
    }
    (void)fclose(zones);
    return pages * (uint64_t)getpagesize();
}
#endif

int main(int count, char **arguments)
{
    if (count != 2) {
        (void)fputs("usage: peak_memory COMMAND\n", stderr);
        return 2;
    }
    uint64_t before = free_bytes();
    uint64_t least = before;
    pid_t child = fork();
    if (child == 0) {
        execl("/bin/sh", "sh", "-c", arguments[1], (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    int status = -1;
    while (child > 0 && waitpid(child, &status, WNOHANG) == 0) {
        uint64_t now = free_bytes();
        least = now < least ? now : least;
        usleep(SAMPLE_PERIOD_US);
    }
    printf("%lu\n", before - least);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
