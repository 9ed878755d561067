/* `lock_and_leave PATH` takes both kinds of lock on a file, and exits. */
#include <fcntl.h>
#include <sys/file.h>

int main(int count, char **arguments)
{
    int file = open(arguments[count - 1], O_RDONLY);
    return flock(file, LOCK_SH) || fcntl(file, F_SETLK, &(struct flock){.l_type = F_RDLCK});
}
