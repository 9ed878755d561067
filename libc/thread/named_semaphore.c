/* Named semaphores. Each is a mapped file, and has one address however often it is opened. */
#include "libc/posix/shared_name.h"
#include "libc/thread/cancel.h"
#include "libc/thread/hold_lock.h"
#include <errno.h>
#include <riffle/format.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX     "sem."
#define OPEN_FLAGS (O_RDWR | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK)

struct opened {
    struct opened *next;
    sem_t *semaphore;
    dev_t device;
    ino_t inode;
    size_t count;
};

static struct opened *all_opened;
static struct __lock lock;

/* The file gets its name only when it is whole, so nobody can open half of one. */
static int create(const char *path, mode_t mode, unsigned value)
{
    char draft[SHARED_PATH_SIZE];
    uint64_t number = 0;
    sem_t semaphore;

    kernel_random(&number, sizeof number);
    format_text(draft, sizeof draft, SHARED_FOLDER "new-semaphore.%lx", number);
    int descriptor = open(draft, OPEN_FLAGS | O_CREAT | O_EXCL, mode & ACCESSPERMS);
    if (descriptor < 0) {
        return -1;
    }
    sem_init(&semaphore, true, value);
    bool is_made = write(descriptor, &semaphore, sizeof semaphore) > 0 && link(draft, path) == 0;
    int error = errno;
    unlink(draft);
    if (!is_made) {
        close(descriptor);
        errno = error;
    }
    return is_made ? descriptor : -1;
}

static int open_or_create(const char *path, int flags, mode_t mode, unsigned value)
{
    bool must_create = (flags & O_CREAT) && (flags & O_EXCL);

    for (;;) {
        int descriptor = must_create ? -1 : open(path, OPEN_FLAGS);
        if (!must_create && (descriptor >= 0 || errno != ENOENT || !(flags & O_CREAT))) {
            return descriptor;
        }
        descriptor = create(path, mode, value);
        if (must_create || descriptor >= 0 || errno != EEXIST) {
            return descriptor;
        }
    }
}

static sem_t *map(int descriptor)
{
    HOLD_LOCK(&lock);
    struct stat status;

    if (fstat(descriptor, &status) != 0 || status.st_size < (off_t)sizeof(sem_t)) {
        errno = EINVAL;
        return SEM_FAILED;
    }
    struct opened *opened = all_opened;
    while (opened != NULL && (opened->device != status.st_dev || opened->inode != status.st_ino)) {
        opened = opened->next;
    }
    if (opened == NULL) {
        opened = malloc(sizeof *opened);
        void *memory = opened == NULL ? MAP_FAILED
                                      : mmap(NULL, sizeof(sem_t), PROT_READ | PROT_WRITE,
                                             MAP_SHARED, descriptor, 0);
        if (memory == MAP_FAILED) {
            free(opened);
            return SEM_FAILED;
        }
        *opened = (struct opened){.next = all_opened,
                                  .semaphore = memory,
                                  .device = status.st_dev,
                                  .inode = status.st_ino};
        all_opened = opened;
    }
    opened->count++;
    return opened->semaphore;
}

sem_t *sem_open(const char *name, int flags, ...)
{
    char path[SHARED_PATH_SIZE];
    va_list rest;

    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    unsigned value = flags & O_CREAT ? va_arg(rest, unsigned) : 0;
    va_end(rest);
    if (value > SEM_VALUE_MAX) {
        errno = EINVAL;
        return SEM_FAILED;
    }
    __cancel_hold();
    int descriptor =
        __shared_path(path, PREFIX, name) ? open_or_create(path, flags, mode, value) : -1;
    sem_t *semaphore = descriptor >= 0 ? map(descriptor) : SEM_FAILED;
    if (descriptor >= 0) {
        close(descriptor);
    }
    __cancel_release();
    return semaphore;
}

int sem_close(sem_t *semaphore)
{
    HOLD_LOCK(&lock);
    struct opened **link = &all_opened;

    while (*link != NULL && (*link)->semaphore != semaphore) {
        link = &(*link)->next;
    }
    struct opened *opened = *link;
    if (opened == NULL) {
        errno = EINVAL;
        return -1;
    }
    if (--opened->count == 0) {
        *link = opened->next;
        munmap(semaphore, sizeof *semaphore);
        free(opened);
    }
    return 0;
}

int sem_unlink(const char *name)
{
    return __shared_unlink(PREFIX, name);
}
