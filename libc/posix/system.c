/*
 * Running a shell command. While it runs, the terminal's signals are the command's alone, and no
 * SIGCHLD handler of the caller can take its status.
 */
#include "libc/posix/fork_canary.h"

#include <errno.h>
#include <paths.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_NOT_RUN 127

struct dispositions {
    struct sigaction interrupt;
    struct sigaction quit;
    sigset_t mask;
};

static void hold_signals(struct dispositions *saved)
{
    const struct sigaction ignore = {.sa_handler = SIG_IGN};
    sigset_t child = 0;
    sigaddset(&child, SIGCHLD);
    sigaction(SIGINT, &ignore, &saved->interrupt);
    sigaction(SIGQUIT, &ignore, &saved->quit);
    sigprocmask(SIG_BLOCK, &child, &saved->mask);
}

static void restore_signals(const struct dispositions *saved)
{
    sigaction(SIGINT, &saved->interrupt, NULL);
    sigaction(SIGQUIT, &saved->quit, NULL);
    sigprocmask(SIG_SETMASK, &saved->mask, NULL);
}

static int wait_for(pid_t child)
{
    int status = -1;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) {
            return -1;
        }
    }
    return status;
}

int system(const char *command)
{
    if (command == NULL) {
        return access(_PATH_BSHELL, X_OK) == 0;
    }
    struct dispositions saved;
    hold_signals(&saved);
    pid_t child = __fork_to_exec();
    if (child == 0) {
        restore_signals(&saved);
        execl(_PATH_BSHELL, "sh", "-c", "--", command, NULL);
        _exit(STATUS_NOT_RUN);
    }
    int status = child < 0 ? -1 : wait_for(child);
    int error = errno;
    restore_signals(&saved);
    errno = error;
    return status;
}
