/* The parts of <stdio.h> that newlib leaves to the system. */
#include <errno.h>
#include <paths.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int remove(const char *path)
{
    if (unlink(path) == 0) {
        return 0;
    }
    int error = errno;
    if (error != EISDIR && error != EPERM) {
        return -1;
    }
    int result = rmdir(path);
    if (result < 0 && errno == ENOTDIR) {
        errno = error;
    }
    return result;
}

char *ctermid(char *name)
{
    static char own_name[] = _PATH_TTY;
    return name == NULL ? own_name : memcpy(name, _PATH_TTY, sizeof _PATH_TTY);
}
