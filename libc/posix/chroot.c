#include <errno.h>
#include <unistd.h>

int chroot(const char *)
{
    errno = ENOSYS;
    return -1;
}
