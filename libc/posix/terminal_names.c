/* Making a pseudo-terminal, and finding any terminal's name. */
#include "interfaces/device_numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define MASTER_PATH "/dev/ptmx"
#define NAME_SIZE   sizeof "/dev/pts/4294967295"

int posix_openpt(int flags)
{
    int master = open(MASTER_PATH, flags);
    if (master < 0 && errno == ENOSPC) {
        errno = EAGAIN;
    }
    return master;
}

static int ask_master(int master, unsigned long command, int *argument)
{
    int result = ioctl(master, command, argument);
    if (result < 0 && errno == ENOTTY) {
        errno = EINVAL;
    }
    return result;
}

/* A slave has its owner and mode from the start. */
int grantpt(int master)
{
    return ask_master(master, TIOCGPTN, &(int){0});
}

int unlockpt(int master)
{
    return ask_master(master, TIOCSPTLCK, &(int){0});
}

/* Returns zero or an error, and sets errno too. */
static int deliver(const char *found, char *name, size_t size)
{
    if (strlen(found) >= size) {
        errno = ERANGE;
        return ERANGE;
    }
    memcpy(name, found, strlen(found) + 1);
    return 0;
}

static void name_slave(char name[NAME_SIZE], unsigned number)
{
    (void)snprintf(name, NAME_SIZE, "/dev/pts/%u", number);
}

int ptsname_r(int master, char *name, size_t size)
{
    unsigned number = 0;
    if (ioctl(master, TIOCGPTN, &number) != 0) {
        return errno;
    }
    char found[NAME_SIZE];
    name_slave(found, number);
    return deliver(found, name, size);
}

char *ptsname(int master)
{
    static char name[NAME_SIZE];
    return ptsname_r(master, name, sizeof name) == 0 ? name : NULL;
}

/* What was opened as /dev/tty gets its terminal's own name, which means the same to everybody. */
int ttyname_r(int descriptor, char *name, size_t size)
{
    uint32_t device = 0;
    struct stat status;
    if (ioctl(descriptor, TERMINAL_GET_DEVICE, &device) != 0 || fstat(descriptor, &status) != 0) {
        return errno;
    }
    char slave[NAME_SIZE];
    const char *found = _PATH_CONSOLE;
    if (status.st_rdev == DEVICE_NEW_MASTER) {
        device = DEVICE_NEW_MASTER;
        found = MASTER_PATH;
    } else if (major(device) == MAJOR_SLAVE) {
        name_slave(slave, minor(device));
        found = slave;
    }
    /* After a chroot, the name may lead elsewhere. */
    if (stat(found, &status) != 0 || !S_ISCHR(status.st_mode) || status.st_rdev != device) {
        errno = ENODEV;
        return ENODEV;
    }
    return deliver(found, name, size);
}

char *ttyname(int descriptor)
{
    static char name[NAME_SIZE];
    return ttyname_r(descriptor, name, sizeof name) == 0 ? name : NULL;
}
