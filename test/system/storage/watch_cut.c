/* Empties a file in a child. Prints its sectors when it first looks empty, and after the call. */
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    const char *path = arguments[count - 1];
    pid_t child = fork();
    if (child == 0) {
        _exit(truncate(path, 0) != 0);
    }
    struct stat during;
    do {
        if (stat(path, &during) != 0) {
            return 1;
        }
    } while (during.st_size != 0);
    int status = 0;
    struct stat after;
    if (waitpid(child, &status, 0) != child || status != 0 || stat(path, &after) != 0) {
        return 1;
    }
    printf("%ld %ld\n", (long)during.st_blocks, (long)after.st_blocks);
    return 0;
}
