/*
 * Running a shell command. While it runs, the terminal's signals are the command's alone, and no
 * SIGCHLD handler of the caller can take its status.
 */
#include "libc/posix/fork_canary.h"

#include "libc/thread/hold_lock.h"
#include <errno.h>
#include <paths.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_NOT_RUN 127

struct command {
    pid_t child;
    sigset_t mask;
};

/* What the first of the threads that are in here at once found, for the last to put back. */
static struct sigaction interrupt_action;
static struct sigaction quit_action;
static unsigned commands;
static struct __lock lock;

static void hold_signals(sigset_t *mask)
{
    HOLD_LOCK(&lock);
    const struct sigaction ignore = {.sa_handler = SIG_IGN};
    sigset_t child = 0;

    sigaddset(&child, SIGCHLD);
    if (commands++ == 0) {
        sigaction(SIGINT, &ignore, &interrupt_action);
        sigaction(SIGQUIT, &ignore, &quit_action);
    }
    sigprocmask(SIG_BLOCK, &child, mask);
}

static void restore_signals(const sigset_t *mask, bool is_child)
{
    HOLD_LOCK(&lock);

    if (is_child || --commands == 0) {
        sigaction(SIGINT, &interrupt_action, NULL);
        sigaction(SIGQUIT, &quit_action, NULL);
    }
    sigprocmask(SIG_SETMASK, mask, NULL);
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

static void abandon(void *cancelled)
{
    const struct command *command = cancelled;

    kill(command->child, SIGKILL);
    wait_for(command->child);
    restore_signals(&command->mask, false);
}

int system(const char *command)
{
    if (command == NULL) {
        return access(_PATH_BSHELL, X_OK) == 0;
    }
    struct command running;
    hold_signals(&running.mask);
    pid_t child = __fork_to_exec();
    if (child == 0) {
        restore_signals(&running.mask, true);
        execl(_PATH_BSHELL, "sh", "-c", "--", command, NULL);
        _exit(STATUS_NOT_RUN);
    }
    int status = -1;
    running.child = child;
    pthread_cleanup_push(abandon, &running);
    status = child < 0 ? -1 : wait_for(child);
    pthread_cleanup_pop(false);
    int error = errno;
    restore_signals(&running.mask, false);
    errno = error;
    return status;
}
