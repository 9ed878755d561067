/* Reads into three bad heap buffers, and names those that the system refused with EFAULT. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SMALL 13
#define LARGE 8192

static void try_read(const char *name, char *volatile buffer, size_t size)
{
    int zeros = open("/dev/zero", O_RDONLY);
    if (read(zeros, buffer, size) < 0 && errno == EFAULT) {
        (void)dprintf(STDOUT_FILENO, "%s\n", name);
    }
}

int main(void)
{
    char *small = malloc(SMALL);
    char *large = malloc(LARGE);
    char *freed = malloc(LARGE);
    char *volatile guard = malloc(LARGE); /* so that a plain heap keeps the freed memory */

    try_read("byte", small, SMALL + 1);
    try_read("page", large, LARGE + 1);
    free(freed);
    try_read("freed", freed + (LARGE / 2), 1); /* NOLINT(clang-analyzer-unix.Malloc) */
    _exit(guard == NULL);
}
