/* Tells the guest all that a program inherits. */
#include "tools/runner/runner.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define MEMORY_DEVICES 1 /* the major number */
#define DECIMAL        10

static const char *const memory_devices[] = {[3] = "/dev/null",
                                             [5] = "/dev/zero",
                                             [7] = "/dev/full",
                                             [8] = "/dev/random",
                                             [9] = "/dev/urandom"};

/* The guest has three kinds. The calls on any other still give the host's results. */
static uint32_t guest_mode(mode_t mode)
{
    mode_t type = S_IFCHR;
    if (S_ISREG(mode)) {
        type = S_IFREG;
    } else if (S_ISFIFO(mode) || S_ISSOCK(mode)) {
        type = S_IFIFO;
    }
    return type | (mode & ~S_IFMT);
}

static void add_file(struct files *files, int descriptor)
{
    struct stat status;
    int flags = fcntl(descriptor, F_GETFL);
    if (flags < 0 || fstat(descriptor, &status) != 0) {
        return;
    }
    uint16_t events = events_now(descriptor);
    files->list = allocate(files->list, (files->count + 1) * sizeof *files->list);
    files->list[files->count++] = (struct file){
        .descriptor = descriptor,
        .events = events,
        .description = {.number = (uint32_t)descriptor,
                        .mode = guest_mode(status.st_mode),
                        .access = MIN(flags & O_ACCMODE, O_RDWR),
                        .flags = ((flags & O_NONBLOCK) ? RELAY_NONBLOCKING : 0) |
                                 ((flags & O_APPEND) ? RELAY_APPENDING : 0),
                        .events = events},
    };
}

struct files find_files(void)
{
    struct files files = {.list = NULL};
    DIR *folder = opendir("/proc/self/fd");
    if (!folder) {
        fail(STATUS_CANNOT_START, strerror(errno));
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int descriptor = (int)strtol(entry->d_name, NULL, DECIMAL);
        if (entry->d_name[0] != '.' && descriptor != dirfd(folder)) {
            add_file(&files, descriptor);
        }
    }
    closedir(folder);
    return files;
}

struct hosted_description describe_process(void)
{
    struct hosted_description head = {.umask = umask(0)};
    sigset_t blocked;
    sigprocmask(SIG_SETMASK, NULL, &blocked);
    for (int number = 1; number <= LAST_SIGNAL; number++) {
        struct sigaction action;
        bool is_ignored = sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
        head.ignored |= (uint64_t)is_ignored << (number - 1);
        head.blocked |= (uint64_t)(sigismember(&blocked, number) == 1) << (number - 1);
    }
    static const int resources[HOSTED_LIMITS] = {HOSTED_RESOURCES};
    for (unsigned index = 0; index < HOSTED_LIMITS; index++) {
        struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
        getrlimit(resources[index], &limit);
        head.limits[index] = limit.rlim_cur;
    }
    return head;
}

static char part[HOSTED_PART_BYTES];
static size_t part_size;

static void flush(enum hosted_kind kind)
{
    send_message(kind, 0, part, part_size);
    part_size = 0;
}

static void put(const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t piece = MIN(size - done, sizeof part - part_size);
        memcpy(part + part_size, (const char *)bytes + done, piece);
        part_size += piece;
        done += piece;
        if (part_size == sizeof part) {
            flush(HOSTED_PART);
        }
    }
}

static void put_string(const char *string)
{
    put(string, strlen(string) + 1);
}

/* The guest has its own of some devices, and can list a folder only by opening it. */
static void put_path(int descriptor)
{
    struct stat status = {.st_mode = 0};
    char path[PATH_MAX] = "";
    fstat(descriptor, &status);
    unsigned device = minor(status.st_rdev);
    if (S_ISCHR(status.st_mode) && major(status.st_rdev) == MEMORY_DEVICES &&
        device < sizeof memory_devices / sizeof *memory_devices && memory_devices[device]) {
        put_string(memory_devices[device]);
        return;
    }
    if (S_ISDIR(status.st_mode)) {
        char link[sizeof "/proc/self/fd/2147483647"];
        (void)snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
        (void)!readlink(link, path, sizeof path - 1);
    }
    put_string(path);
}

static uint32_t count_of(char **strings)
{
    uint32_t count = 0;
    while (strings[count]) {
        count++;
    }
    return count;
}

void send_description(struct hosted_description head, struct files files, const char *program,
                      char **arguments)
{
    char folder[PATH_MAX];
    put(program, strnlen(program, PATH_MAX));
    put("", 1);
    put_string(getcwd(folder, sizeof folder) ? folder : "");
    flush(HOSTED_PLACE);

    head.descriptor_count = files.count;
    head.argument_count = count_of(arguments);
    head.environment_count = count_of(environ);
    put(&head, sizeof head);
    for (uint32_t index = 0; index < files.count; index++) {
        put(&files.list[index].description, sizeof files.list[index].description);
    }
    for (char **string = arguments; *string; string++) {
        put_string(*string);
    }
    for (char **string = environ; *string; string++) {
        put_string(*string);
    }
    for (uint32_t index = 0; index < files.count; index++) {
        put_path(files.list[index].descriptor);
    }
    flush(HOSTED_PART);
    flush(HOSTED_START);
}
