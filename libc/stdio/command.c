/* popen and pclose. No command inherits the pipe of another, which would then never see its end. */
#include "stream.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct command {
    FILE *stream;
    pid_t process;
    struct command *next;
};

static struct command *commands;
static struct __lock commands_lock;

/* Returns the stream's process, or -1. */
static pid_t forget(FILE *stream)
{
    __lock_acquire(commands_lock);
    struct command **link = &commands;
    while (*link != NULL && (*link)->stream != stream) {
        link = &(*link)->next;
    }
    struct command *command = *link;
    pid_t process = -1;
    if (command != NULL) {
        *link = command->next;
        process = command->process;
        /* Until it is closed, a command that another thread starts could inherit it. */
        (void)fcntl(stream->_file, F_SETFD, FD_CLOEXEC);
    }
    __lock_release(commands_lock);
    free(command);
    return process;
}

static int await(pid_t process)
{
    int status;
    if (process < 0) {
        errno = ECHILD;
        return -1;
    }
    while (waitpid(process, &status, 0) < 0) {
        if (errno != EINTR) {
            return -1;
        }
    }
    return status;
}

/* As in glibc, fclose may stand in for pclose. */
static int close_pipe(struct _reent *state, void *stream)
{
    pid_t process = forget(stream);
    int result = __sclose(state, stream);
    if (process >= 0) {
        (void)await(process);
    }
    return result;
}

static int start(struct command *command, const char *line, int its_end, int its_place)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    for (const struct command *other = commands; other != NULL && error == 0; other = other->next) {
        error = posix_spawn_file_actions_addclose(&actions, other->stream->_file);
    }
    if (error == 0) {
        error = posix_spawn_file_actions_adddup2(&actions, its_end, its_place);
    }
    if (error == 0) {
        char *const arguments[] = {"sh", "-c", "--", (char *)line, NULL};
        error = posix_spawn(&command->process, _PATH_BSHELL, &actions, NULL, arguments, environ);
    }
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int connect_to(struct command *command, const char *line, const char *mode)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0) {
        return errno;
    }
    bool reads = mode[0] == 'r';
    int our_end = ends[reads ? 0 : 1];
    int its_end = ends[reads ? 1 : 0];
    command->stream = fdopen(our_end, mode);
    int error = command->stream == NULL
                    ? errno
                    : start(command, line, its_end, reads ? STDOUT_FILENO : STDIN_FILENO);
    close(its_end);
    if (error != 0) {
        (void)(command->stream != NULL ? fclose(command->stream) : close(our_end));
    } else if (mode[1] != 'e') {
        (void)fcntl(our_end, F_SETFD, 0);
    }
    return error;
}

FILE *popen(const char *line, const char *mode)
{
    if ((mode[0] != 'r' && mode[0] != 'w') || (mode[1] != '\0' && strcmp(&mode[1], "e") != 0)) {
        errno = EINVAL;
        return NULL;
    }
    struct command *command = malloc(sizeof *command);
    if (command == NULL) {
        return NULL;
    }
    __lock_acquire(commands_lock);
    int error = connect_to(command, line, mode);
    if (error == 0) {
        command->stream->_close = close_pipe;
        command->next = commands;
        commands = command;
    }
    __lock_release(commands_lock);
    if (error != 0) {
        free(command);
        errno = error;
        return NULL;
    }
    return command->stream;
}

int pclose(FILE *stream)
{
    pid_t process = forget(stream);
    (void)fclose(stream);
    return await(process);
}
