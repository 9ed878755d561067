/* Riffle unmounts its disk as the power goes off, and Linux doesn't. So there, init does it. */
#include <sys/mount.h>

#define DISK_FOLDER "/mnt"

int __real_reboot(int how);
int __wrap_reboot(int how);

int __wrap_reboot(int how)
{
    /* This fails if there is no disk, which is as good. */
    umount(DISK_FOLDER);
    return __real_reboot(how);
}
