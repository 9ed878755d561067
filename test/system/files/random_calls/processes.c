/* Calls on identities, signals, children and process groups. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test/system/files/random_calls/random_calls.h"

enum {
    SLEEPERS = 3,
};

static pid_t sleepers[SLEEPERS];
static volatile sig_atomic_t signals_caught;

/* The first process keeps root as its real ID, so that it can always go back. */
static void call_set_user(void)
{
    uid_t user = (uid_t)identity();
    if (is_child && below(2) == 0) {
        result(below(2) == 0 ? setuid(user) : setreuid((uid_t)identity(), user));
    } else {
        result(seteuid(geteuid() == 0 ? user : 0));
    }
    printf(" %d %d", (int)getuid(), (int)geteuid());
}

static void call_set_group(void)
{
    gid_t group = (gid_t)identity();
    unsigned kind = (unsigned)number(below(3));
    result(kind == 0   ? setgid(group)
           : kind == 1 ? setegid(group)
                       : setregid((gid_t)identity(), group));
    printf(" %d %d", (int)getgid(), (int)getegid());
}

void catch_signal(int signal)
{
    (void)signal;
    signals_caught++;
}

static void call_signal(void)
{
    sigset_t set;
    int which = CHOICE(NAMED(SIGUSR1), NAMED(SIGURG), NAMED(SIGPIPE));
    sigemptyset(&set);
    sigaddset(&set, which);
    struct sigaction action = {.sa_handler = below(3) == 0 ? SIG_IGN : catch_signal};
    unsigned kind = (unsigned)number(below(3));
    result(kind == 0   ? kill(getpid(), which)
           : kind == 1 ? sigaction(which, &action, NULL)
                       : sigprocmask(CHOICE(NAMED(SIG_BLOCK), NAMED(SIG_UNBLOCK)), &set, NULL));
    sigpending(&set);
    printf(" caught %d pending %d", (int)signals_caught, sigismember(&set, which));
}

static void show_wait(pid_t outcome, int status)
{
    if (!result(outcome > 0 ? 1 : outcome) || outcome == 0) {
        return;
    }
    if (WIFEXITED(status)) {
        printf(" exited %d", WEXITSTATUS(status));
    } else {
        printf(" %s", WIFSIGNALED(status)  ? "killed"
                      : WIFSTOPPED(status) ? "stopped"
                                           : "continued");
    }
}

void end_sleepers(void)
{
    for (size_t i = 0; i < SLEEPERS; i++) {
        if (sleepers[i] > 0 && kill(sleepers[i], SIGKILL) == 0) {
            waitpid(sleepers[i], NULL, 0);
        }
    }
}

/* Fails, since nothing here is a program. Riffle lets a file that is open for writing be run. */
static void call_execve(void)
{
    execv(path(), (char *[]){"program", NULL});
    errno = errno == ETXTBSY ? ENOEXEC : errno;
    result(-1);
}

static void go_on_after_exec(void)
{
    char seed[24];
    snprintf(seed, sizeof seed, "%u", below(UINT32_MAX));
    printf("\nexec");
    fflush(stdout);
    result(execv(program, (char *[]){(char *)program, seed, NULL}));
}

/* The child makes some calls while its parent waits. */
static void call_fork(void)
{
    fflush(stdout);
    pid_t child = is_child ? -1 : fork();
    if (child == 0) {
        is_child = true;
        random_state ^= random_state >> 32;
        run(CHILD_CALLS);
        if (below(4) == 0) {
            go_on_after_exec();
        }
        fflush(stdout);
        _exit(below(4) == 0 ? raise(SIGKILL) : (int)below(256));
    }
    int status = 0;
    if (child > 0) {
        pid_t outcome = waitpid(child, &status, 0);
        printf("\nwaitpid");
        show_wait(outcome, status);
    }
}

static void signal_sleeper(pid_t sleeper)
{
    siginfo_t ignored;
    int which = CHOICE(NAMED(0), NAMED(SIGSTOP), NAMED(SIGCONT), NAMED(SIGKILL));
    if (which == SIGSTOP) {
        /* Or there might be no new stop to wait for. */
        kill(sleeper, SIGCONT);
    }
    if (result(kill(sleeper, which)) && (which == SIGSTOP || which == SIGKILL)) {
        int awaited = which == SIGSTOP ? WSTOPPED | WEXITED : WEXITED;
        result(waitid(P_PID, (id_t)sleeper, &ignored, awaited | WNOWAIT));
    }
}

/* Starts, signals, regroups or waits for a child that does nothing. */
static void call_on_sleeper(void)
{
    pid_t *sleeper = &sleepers[number(below(SLEEPERS))];
    pid_t other = sleepers[number(below(SLEEPERS))];
    unsigned kind = (unsigned)number(below(3));
    int status = 0;
    if (*sleeper == 0) {
        *sleeper = is_child ? 0 : fork();
        while (*sleeper == 0 && !is_child) {
            pause();
        }
    } else if (kind == 0 && !is_child) {
        signal_sleeper(*sleeper);
    } else if (kind == 1) {
        result(setpgid(*sleeper, other));
        printf(" leads %d", getpgid(*sleeper) == *sleeper);
    } else {
        int flags = WNOHANG | MAYBE(WUNTRACED, 2);
        pid_t outcome = waitpid(*sleeper, &status, flags | MAYBE(WCONTINUED, 2));
        show_wait(outcome, status);
        *sleeper = outcome > 0 && WIFSIGNALED(status) ? 0 : *sleeper;
    }
}

static void call_setsid(void)
{
    if (below(2) == 0) {
        result(setpgid(0, 0));
    } else if (is_child) {
        result(setsid() < 0 ? -1 : 0);
    }
    printf(" leads %d %d", getpgrp() == getpid(), getsid(0) == getpid());
}

const struct call process_calls[] = {
    CALL(set_user, 3), CALL(set_group, 1),  CALL(signal, 2), CALL(execve, 1),
    CALL(fork, 1),     CALL(on_sleeper, 2), CALL(setsid, 1), {0},
};
