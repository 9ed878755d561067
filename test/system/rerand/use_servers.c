/* Says which servers behind vfs the caller can use. Its input is a file on a share. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void report(const char *name, long result)
{
    printf("%s %s\n", name, result >= 0 ? "ok" : strerror(errno));
}

int main(void)
{
    char byte;

    report("socket", socket(AF_INET, SOCK_STREAM, 0));
    report("terminal", open("/dev/ptmx", O_RDWR));
    report("share", open("/share/file", O_RDONLY));
    report("open file", read(STDIN_FILENO, &byte, 1));
    report("disk", open("/etc/passwd", O_RDONLY));
    return 0;
}
