/* Starts a hosted program with all that it had on the host: descriptors, signals, limits, umask. */
#include "interfaces/protocols/vfs.h"
#include "userland/init/agent/agent.h"
#include "userland/init/init.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#define STATUS_CANNOT_EXECUTE 126
#define LAST_SIGNAL           64

/* A description, taken apart. */
struct plan {
    const char *path;
    const char *folder;
    const struct hosted_description *head;
    const struct hosted_descriptor *descriptors;
    char **strings; /* the next three, each with a NULL at its end */
    char **arguments;
    char **environment;
    char **paths;
    int *files; /* the agent's descriptor for each */
    uint32_t file_count;
};

/* Returns NULL if the text has no more. */
static char *next_string(const struct text *text, size_t *offset)
{
    char *start = text->bytes + *offset;
    const char *end = *offset < text->size ? memchr(start, '\0', text->size - *offset) : NULL;
    if (!end) {
        return NULL;
    }
    *offset += (size_t)(end - start) + 1;
    return start;
}

static bool take_strings(const struct text *text, size_t *offset, char **list, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++) {
        if (!(list[index] = next_string(text, offset))) {
            return false;
        }
    }
    return true;
}

/* These two return zero, or an error. */
static int read_plan(struct plan *plan, const struct program *program)
{
    const struct text *text = &program->description;
    size_t offset = 0;
    plan->path = next_string(&program->place, &offset);
    plan->folder = next_string(&program->place, &offset);
    if (!plan->folder || text->size < sizeof *plan->head) {
        return EINVAL;
    }
    const struct hosted_description *head = plan->head = (const void *)text->bytes;
    size_t count = (size_t)head->argument_count + head->environment_count + head->descriptor_count;
    offset = sizeof *head + (head->descriptor_count * sizeof *plan->descriptors);
    if (offset + count > text->size) {
        return EINVAL;
    }
    plan->descriptors = (const void *)(head + 1);
    plan->strings = calloc(count + 3, sizeof *plan->strings);
    plan->files = calloc(head->descriptor_count + 1, sizeof *plan->files);
    if (!plan->strings || !plan->files) {
        return ENOMEM;
    }
    plan->arguments = plan->strings;
    plan->environment = plan->arguments + head->argument_count + 1;
    plan->paths = plan->environment + head->environment_count + 1;
    bool is_whole = take_strings(text, &offset, plan->arguments, head->argument_count) &&
                    take_strings(text, &offset, plan->environment, head->environment_count) &&
                    take_strings(text, &offset, plan->paths, head->descriptor_count);
    return is_whole ? 0 : EINVAL;
}

static int open_files(struct plan *plan, uint32_t owner, int hub)
{
    for (uint32_t index = 0; index < plan->head->descriptor_count; index++) {
        const struct hosted_descriptor *wanted = &plan->descriptors[index];
        int flags = wanted->access | O_CLOEXEC |
                    ((wanted->flags & RELAY_NONBLOCKING) ? O_NONBLOCK : 0) |
                    ((wanted->flags & RELAY_APPENDING) ? O_APPEND : 0);
        struct vfs_relay relay = {.descriptor = hub,
                                  .owner = owner,
                                  .number = index,
                                  .flags = (uint32_t)flags,
                                  .mode = wanted->mode,
                                  .events = wanted->events};
        int file = (int)ask_vfs_relay_open(ENDPOINT_VFS, relay);
        if (file < 0) {
            return -file;
        }
        /* The relayed file is made even so: its CLOSED tells the runner that it is not needed. */
        int own = plan->paths[index][0] ? open(plan->paths[index], flags | O_NOCTTY) : -1;
        if (own >= 0) {
            close(file);
        }
        plan->files[plan->file_count++] = own >= 0 ? own : file;
    }
    return 0;
}

static _Noreturn void give_up(const struct plan *plan, const char *what)
{
    int error = errno;
    dprintf(STDERR_FILENO, "riffle: %s: %s: %s\n", plan->path, what, strerror(error));
    _exit(error == ENOENT ? STATUS_CANNOT_RUN : STATUS_CANNOT_EXECUTE);
}

/* A file that lies on a later one's number moves out of the way. The rest close at the exec. */
static void place_files(const struct plan *plan)
{
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++) {
        fcntl(number, F_SETFD, FD_CLOEXEC);
    }
    for (uint32_t index = 0; index < plan->file_count; index++) {
        int number = (int)plan->descriptors[index].number;
        for (uint32_t later = index + 1; later < plan->file_count; later++) {
            if (plan->files[later] == number) {
                plan->files[later] = fcntl(number, F_DUPFD_CLOEXEC, 0);
            }
        }
        int file = plan->files[index];
        if (file == number ? fcntl(number, F_SETFD, 0) != 0 : dup2(file, number) < 0) {
            give_up(plan, "can't keep a descriptor's number in the guest");
        }
    }
}

/* In a folder that has been removed, each relative path fails, and nothing is left to be lost. */
static bool enter_nowhere(void)
{
    char path[] = "/dev/shm/unshared-XXXXXX";
    return mkdtemp(path) && chdir(path) == 0 && rmdir(path) == 0;
}

static void set_limits(const struct hosted_description *head)
{
    static const int resources[HOSTED_LIMITS] = {HOSTED_RESOURCES};
    for (unsigned index = 0; index < HOSTED_LIMITS; index++) {
        struct rlimit limit;
        if (getrlimit(resources[index], &limit) == 0 && limit.rlim_cur != head->limits[index]) {
            limit.rlim_cur = MIN(head->limits[index], limit.rlim_max);
            setrlimit(resources[index], &limit);
        }
    }
}

static void set_signals(const struct hosted_description *head)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    for (int number = 1; number <= LAST_SIGNAL; number++) {
        uint64_t bit = 1ULL << (number - 1);
        (void)signal(number, (head->ignored & bit) ? SIG_IGN : SIG_DFL);
        if (head->blocked & bit) {
            sigaddset(&blocked, number);
        }
    }
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

static _Noreturn void become(const struct plan *plan)
{
    setpgid(0, 0);
    place_files(plan);
    if (plan->folder[0] ? chdir(plan->folder) != 0 : !enter_nowhere()) {
        give_up(plan, "can't enter its folder in the guest");
    }
    umask(plan->head->umask);
    set_signals(plan->head);
    set_limits(plan->head);
    execve(plan->path, plan->arguments, plan->environment);
    give_up(plan, "can't start in the guest");
}

/* A signal that comes early stays pending until the child has the program's own handling. */
static pid_t fork_program(const struct plan *plan)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    pid_t child = fork();
    if (child == 0) {
        become(plan);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return child;
}

pid_t program_start(const struct program *program, int hub)
{
    struct plan plan = {.path = NULL};
    int error = read_plan(&plan, program);
    error = error ? error : open_files(&plan, program->number, hub);
    pid_t child = error ? -1 : fork_program(&plan);
    error = error ? error : errno;
    while (plan.file_count > 0) {
        close(plan.files[--plan.file_count]);
    }
    free(plan.strings);
    free(plan.files);
    errno = error;
    return child;
}
