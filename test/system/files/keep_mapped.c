/* `keep_mapped FILE TEXT` stores the text through a mapping, which a child keeps for ever. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    if (count != 3) {
        errx(EXIT_FAILURE, "usage: keep_mapped FILE TEXT");
    }
    size_t size = strlen(arguments[2]);
    int file = open(arguments[1], O_RDWR);
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED) {
        err(EXIT_FAILURE, "%s", arguments[1]);
    }
    memcpy(memory, arguments[2], size);
    if (fork() == 0) {
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        pause();
    }
    return 0;
}
