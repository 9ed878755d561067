/*
 * The names of the system and of the machine. The latter is the first word of /etc/hostname outside
 * a comment. A signal handler may call uname, so this file uses no stream.
 */
#include "edited_file.h"
#include "probe.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define HOST_NAME_FILE    "/etc/hostname"
#define DEFAULT_HOST_NAME "riffle"
#define FILE_BYTES        1024
#define BLANKS            " \t\r\n"

static const char *first_word(char *text)
{
    text += strspn(text, BLANKS);
    while (*text == '#') {
        text += strcspn(text, "\r\n");
        text += strspn(text, BLANKS);
    }
    text[strcspn(text, BLANKS "#")] = '\0';
    return text;
}

static void read_host_name(char name[_UTSNAME_LENGTH])
{
    static const char complaint[] =
        HOST_NAME_FILE ":1: ignored this file: it has a NUL byte, so save it as UTF-8\n";
    char text[FILE_BYTES] = "";
    int error = errno;
    int descriptor = open(HOST_NAME_FILE, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        ssize_t length = read(descriptor, text, sizeof text - 1);
        if (length > (ssize_t)strlen(text)) {
            (void)!write(STDERR_FILENO, complaint, sizeof complaint - 1);
            text[0] = '\0';
        }
        close(descriptor);
    }
    const char *word = first_word(skip_byte_order_mark(text));
    strlcpy(name, *word != '\0' ? word : DEFAULT_HOST_NAME, _UTSNAME_LENGTH);
    errno = error;
}

int uname(struct utsname *names)
{
    if (!CAN_WRITE(names)) {
        errno = EFAULT;
        return -1;
    }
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
