/*
 * posix_spawn, as a fork and an exec. A child that can't become the program sends the reason back
 * through a pipe that the exec would have closed, so the caller learns of every failure.
 */
#include "libc/posix/fork_canary.h"

#include "libc/thread/cancel.h"
#include "libc/thread/hold_lock.h"
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_NOT_RUN 127

struct __spawn_action {
    enum {
        ACTION_CLOSE,
        ACTION_DUPLICATE,
        ACTION_OPEN,
        ACTION_ENTER_PATH,
        ACTION_ENTER_DESCRIPTOR
    } kind;
    int target;
    int source; /* ACTION_DUPLICATE */
    char *path; /* ACTION_ENTER_PATH; or ACTION_OPEN, as are the rest */
    int flags;
    mode_t mode;
};

struct request {
    int (*exec)(const char *, char *const[], char *const[]);
    const char *program;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
    char *const *arguments;
    char *const *environment;
};

static int add_action(posix_spawn_file_actions_t *list, struct __spawn_action action)
{
    if (action.target < 0 || action.source < 0) {
        return EBADF;
    }
    struct __spawn_action *grown = reallocarray(list->__actions, list->__count + 1, sizeof action);
    if (grown == NULL) {
        return ENOMEM;
    }
    grown[list->__count++] = action;
    list->__actions = grown;
    return 0;
}

int posix_spawn_file_actions_init(posix_spawn_file_actions_t *list)
{
    *list = (posix_spawn_file_actions_t){0};
    return 0;
}

int posix_spawn_file_actions_destroy(posix_spawn_file_actions_t *list)
{
    for (size_t index = 0; index < list->__count; index++) {
        free(list->__actions[index].path);
    }
    free(list->__actions);
    return 0;
}

int posix_spawn_file_actions_addclose(posix_spawn_file_actions_t *list, int target)
{
    return add_action(list, (struct __spawn_action){.kind = ACTION_CLOSE, .target = target});
}

int posix_spawn_file_actions_adddup2(posix_spawn_file_actions_t *list, int source, int target)
{
    struct __spawn_action action = {.kind = ACTION_DUPLICATE, .target = target, .source = source};
    return add_action(list, action);
}

static int add_with_path(posix_spawn_file_actions_t *list, struct __spawn_action action,
                         const char *path)
{
    action.path = strdup(path);
    int error = action.path == NULL ? ENOMEM : add_action(list, action);
    if (error != 0) {
        free(action.path);
    }
    return error;
}

int posix_spawn_file_actions_addopen(posix_spawn_file_actions_t *list, int target, const char *path,
                                     int flags, mode_t mode)
{
    struct __spawn_action action = {
        .kind = ACTION_OPEN, .target = target, .flags = flags, .mode = mode};
    return add_with_path(list, action, path);
}

int posix_spawn_file_actions_addchdir(posix_spawn_file_actions_t *list, const char *path)
{
    return add_with_path(list, (struct __spawn_action){.kind = ACTION_ENTER_PATH}, path);
}

int posix_spawn_file_actions_addfchdir(posix_spawn_file_actions_t *list, int folder)
{
    struct __spawn_action action = {.kind = ACTION_ENTER_DESCRIPTOR, .target = folder};
    return add_action(list, action);
}

static bool open_as(const struct __spawn_action *action)
{
    int opened = open(action->path, action->flags, action->mode);
    if (opened < 0 || opened == action->target) {
        return opened >= 0;
    }
    return dup3(opened, action->target, action->flags & O_CLOEXEC) >= 0 && close(opened) == 0;
}

static bool perform(const struct __spawn_action *action)
{
    switch (action->kind) {
    case ACTION_CLOSE:
        close(action->target);
        return true;
    case ACTION_DUPLICATE:
        return dup2(action->source, action->target) >= 0 && fcntl(action->target, F_SETFD, 0) == 0;
    case ACTION_OPEN:
        return open_as(action);
    case ACTION_ENTER_PATH:
        return chdir(action->path) == 0;
    case ACTION_ENTER_DESCRIPTOR:
        return fchdir(action->target) == 0;
    }
    return false;
}

/* Moves the child's end of the pipe out of the way whenever an action names its number. */
static bool perform_all(const posix_spawn_file_actions_t *list, int *report)
{
    for (size_t index = 0; list != NULL && index < list->__count; index++) {
        const struct __spawn_action *action = &list->__actions[index];
        if (action->target == *report || action->source == *report) {
            int moved = fcntl(*report, F_DUPFD_CLOEXEC, MAX(action->target, action->source) + 1);
            if (moved < 0) {
                return false;
            }
            close(*report);
            *report = moved;
        }
        if (!perform(action)) {
            return false;
        }
    }
    return true;
}

/* No handler of the parent may run in the child. */
static void reset_signals(const posix_spawnattr_t *attributes)
{
    sigset_t defaults =
        attributes->__flags & POSIX_SPAWN_SETSIGDEF ? attributes->__default_signals : 0;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        if (action.sa_handler != SIG_DFL &&
            (action.sa_handler != SIG_IGN || sigismember(&defaults, number))) {
            (void)signal(number, SIG_DFL);
        }
    }
}

static bool take_schedule(const posix_spawnattr_t *attributes)
{
    if (attributes->__flags & POSIX_SPAWN_SETSCHEDULER) {
        return sched_setscheduler(0, attributes->__policy, &attributes->__parameters) >= 0;
    }
    return !(attributes->__flags & POSIX_SPAWN_SETSCHEDPARAM) ||
           sched_setparam(0, &attributes->__parameters) == 0;
}

static bool take_identity(const posix_spawnattr_t *attributes)
{
    short flags = attributes->__flags;
    if ((flags & POSIX_SPAWN_SETSID) && setsid() < 0) {
        return false;
    }
    if ((flags & POSIX_SPAWN_SETPGROUP) && setpgid(0, attributes->__process_group) < 0) {
        return false;
    }
    return !(flags & POSIX_SPAWN_RESETIDS) || (setegid(getgid()) == 0 && seteuid(getuid()) == 0);
}

static _Noreturn void become_program(const struct request *request, int report, sigset_t mask)
{
    static const posix_spawnattr_t none;
    const posix_spawnattr_t *attributes = request->attributes != NULL ? request->attributes : &none;
    reset_signals(attributes);
    if (take_schedule(attributes) && take_identity(attributes) &&
        perform_all(request->actions, &report)) {
        bool has_mask = attributes->__flags & POSIX_SPAWN_SETSIGMASK;
        sigprocmask(SIG_SETMASK, has_mask ? &attributes->__mask : &mask, NULL);
        request->exec(request->program, request->arguments, request->environment);
    }
    int error = errno;
    write(report, &error, sizeof error);
    _exit(STATUS_NOT_RUN);
}

/* Another thread's child must not get the pipe's other end, or the read would wait for that one. */
static int start_child(const struct request *request, sigset_t mask, pid_t *child, int *report)
{
    HOLD_LOCK(&__fork_lock);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0) {
        return errno;
    }
    *child = __fork_to_exec();
    if (*child == 0) {
        close(ends[0]);
        become_program(request, ends[1], mask);
    }
    int error = *child < 0 ? errno : 0;
    close(ends[1]);
    *report = ends[0];
    return error;
}

static int spawn(pid_t *started, const struct request *request)
{
    sigset_t all;
    sigset_t mask;
    pid_t child = -1;
    int report = -1;

    __cancel_hold();
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    int error = start_child(request, mask, &child, &report);
    if (error == 0 && read(report, &error, sizeof error) > 0) {
        waitpid(child, NULL, 0);
    }
    if (report >= 0) {
        close(report);
    }
    sigprocmask(SIG_SETMASK, &mask, NULL);
    __cancel_release();
    if (error == 0 && started != NULL) {
        *started = child;
    }
    return error;
}

int posix_spawn(pid_t *started, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const arguments[],
                char *const environment[])
{
    return spawn(started,
                 &(struct request){execve, path, actions, attributes, arguments, environment});
}

int posix_spawnp(pid_t *started, const char *name, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const arguments[],
                 char *const environment[])
{
    return spawn(started,
                 &(struct request){execvpe, name, actions, attributes, arguments, environment});
}
