/* Asks init to stop every process, write everything to disk and turn the machine off. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interfaces/protocols/init.h"

#define INIT_PROCESS 1
#define STATUS_USAGE 2

int main(int count, char **arguments)
{
    if (count == 2 && strcmp(arguments[1], "--help") == 0) {
        puts("usage: poweroff\nStops every process, writes the disk and turns the machine off.");
        return EXIT_SUCCESS;
    }
    if (count > 1) {
        fprintf(stderr, "poweroff: unknown argument '%s'; it takes none\n", arguments[1]);
        return STATUS_USAGE;
    }
    /* Or the shell would report that init ended this process. */
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    if (kill(INIT_PROCESS, POWER_OFF_SIGNAL) != 0) {
        fprintf(stderr, "poweroff: %s\n", errno == EPERM ? "only root may" : strerror(errno));
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
