/* Prints why a file can't be executed. A shell would answer ENOEXEC by reading it as a script. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    if (count > 1) {
        execv(arguments[1], arguments + 1);
        puts(strerror(errno));
    }
    return 0;
}
