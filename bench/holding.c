/*
 * holding files|opens|processes COUNT COMMAND
 * Runs a shell command while so many files are open, one file is open so many times, or so many
 * processes wait.
 */
#include "bench/require.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define FILES_A_PROCESS 4000
#define NAME_SIZE       32

static void raise_limit(int resource)
{
    struct rlimit limit;

    REQUIRE(getrlimit(resource, &limit) == 0);
    limit.rlim_cur = limit.rlim_max;
    REQUIRE(setrlimit(resource, &limit) == 0);
}

static void open_files(long first, long end, bool are_distinct)
{
    char name[NAME_SIZE];

    for (long number = first; number < end; number++) {
        snprintf(name, sizeof name, "held.%ld", are_distinct ? number : first);
        REQUIRE(open(name, O_RDWR | O_CREAT, 0600) >= 0);
    }
}

int main(int count, char **arguments)
{
    REQUIRE(count == 4 && whole_number(arguments[2]) >= 0);
    bool are_processes = strcmp(arguments[1], "processes") == 0;
    long total = whole_number(arguments[2]);
    long share = are_processes ? 1 : FILES_A_PROCESS;
    int ready[2];
    int end[2];
    char byte = 0;

    raise_limit(RLIMIT_NOFILE);
    raise_limit(RLIMIT_NPROC);
    REQUIRE(pipe(ready) == 0 && pipe(end) == 0);
    for (long first = 0; first < total; first += share) {
        pid_t holder = fork();
        REQUIRE(holder >= 0);
        if (holder == 0) {
            if (!are_processes) {
                open_files(first, first + share < total ? first + share : total,
                           strcmp(arguments[1], "files") == 0);
            }
            REQUIRE(close(end[1]) == 0 && close(ready[1]) == 0);
            _exit(read(end[0], &byte, 1) != 0);
        }
    }
    REQUIRE(close(ready[1]) == 0 && read(ready[0], &byte, 1) == 0);
    int status = system(arguments[3]);
    REQUIRE(close(end[1]) == 0);
    for (int ending; wait(&ending) > 0;) {
        REQUIRE(ending == 0);
    }
    return status != 0;
}
