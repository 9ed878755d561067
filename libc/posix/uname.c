/* The names of the system and of the machine. The latter is the first line of /etc/hostname. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define HOST_NAME_FILE    "/etc/hostname"
#define DEFAULT_HOST_NAME "riffle"

static void read_host_name(char name[_UTSNAME_LENGTH])
{
    int error = errno;
    ssize_t length = 0;
    int descriptor = open(HOST_NAME_FILE, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        length = read(descriptor, name, _UTSNAME_LENGTH - 1);
        close(descriptor);
    }
    name[length < 0 ? 0 : length] = '\0';
    name[strcspn(name, "\n")] = '\0';
    if (name[0] == '\0') {
        strlcpy(name, DEFAULT_HOST_NAME, _UTSNAME_LENGTH);
    }
    errno = error;
}

int uname(struct utsname *names)
{
    *names = (struct utsname){
        .sysname = "Riffle",
        .release = "0.1",
        .version = "1",
        .machine = "x86_64",
    };
    read_host_name(names->nodename);
    return 0;
}

int gethostname(char *name, size_t size)
{
    char own[_UTSNAME_LENGTH];
    read_host_name(own);
    if (strlcpy(name, own, size) >= size) {
        errno = ENAMETOOLONG;
        return -1;
    }
    return 0;
}
