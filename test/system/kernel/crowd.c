/*
 * crowd COUNT COMMAND: runs the command while so many processes wait, in three ways. Each holds
 * numbers of its own in the floating-point unit, and checks them when it wakes.
 */
#include <err.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define WAYS 3

static int wait_for_end(int number, int ready, int release)
{
    struct pollfd watched = {.fd = release, .events = POLLIN};
    char byte = 0;
    double kept = number;
    double found;

    __asm__ volatile("fldl %0" : : "m"(kept));
    (void)write(ready, &byte, 1);
    close(ready);
    if (number % WAYS == 1) {
        poll(&watched, 1, -1);
    }
    while (number % WAYS == 2 && poll(&watched, 1, 0) == 0) {
        sleep(1 + number / 100);
    }
    ssize_t length = read(release, &byte, 1);
    __asm__ volatile("fstpl %0" : "=m"(found));
    return length == 0 && found == kept ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int count, char **arguments)
{
    int ready[2];
    int release[2];
    int status;
    int intact = 0;
    char byte;

    if (count != 3 || pipe(ready) != 0 || pipe(release) != 0) {
        errx(2, "usage: crowd COUNT COMMAND");
    }
    for (int number = 0; number < atoi(arguments[1]); number++) {
        pid_t child = fork();
        if (child < 0) {
            err(EXIT_FAILURE, "fork %d", number);
        }
        if (child == 0) {
            close(release[1]);
            _exit(wait_for_end(number, ready[1], release[0]));
        }
        (void)read(ready[0], &byte, 1);
    }
    int result = system(arguments[2]);
    close(release[1]);
    while (wait(&status) > 0) {
        intact += status == 0;
    }
    printf("%d intact\n", intact);
    return result != 0;
}
