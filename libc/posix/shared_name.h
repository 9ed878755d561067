/* Shared memory objects and named semaphores are files in /dev/shm. */
#ifndef POSIX_SHARED_NAME_H
#define POSIX_SHARED_NAME_H

#include <limits.h>
#include <stdbool.h>

#define SHARED_FOLDER    "/dev/shm/"
#define SHARED_PATH_SIZE (sizeof SHARED_FOLDER + NAME_MAX)

/* `prefix` goes in front of the name. Sets errno if it fails. */
bool __shared_path(char path[SHARED_PATH_SIZE], const char *prefix, const char *name);
int __shared_unlink(const char *prefix, const char *name);

#endif
