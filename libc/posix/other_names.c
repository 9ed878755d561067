/* Calls that are another under a newer or an older name. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <termios.h>
#include <unistd.h>

#define US_A_SECOND      1000000
#define NS_A_MICROSECOND 1000

_Static_assert(sizeof(struct posix_dent) == sizeof(struct dirent), "they are the same bytes");

ssize_t posix_getdents(int descriptor, void *entries, size_t size, int flags)
{
    if (flags != 0) {
        errno = EINVAL;
        return -1;
    }
    return getdents(descriptor, entries, size);
}

/* `close` is never interrupted, so there is nothing for the flags to choose. */
int posix_close(int descriptor, int)
{
    return close(descriptor);
}

int tcgetwinsize(int descriptor, struct winsize *size)
{
    return ioctl(descriptor, TIOCGWINSZ, size);
}

int tcsetwinsize(int descriptor, const struct winsize *size)
{
    return ioctl(descriptor, TIOCSWINSZ, size);
}

int futimesat(int directory, const char *path, const struct timeval times[2])
{
    struct timespec exact[2];
    for (int index = 0; times != NULL && index < 2; index++) {
        if (times[index].tv_usec < 0 || times[index].tv_usec >= US_A_SECOND) {
            errno = EINVAL;
            return -1;
        }
        exact[index] =
            (struct timespec){times[index].tv_sec, times[index].tv_usec * NS_A_MICROSECOND};
    }
    return utimensat(directory, path, times != NULL ? exact : NULL, 0);
}
