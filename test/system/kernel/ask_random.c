/* Asks for random bytes in each way, and prints how each went. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

static void report(const char *way, long result)
{
    printf("%s: %s\n", way, result < 0 ? strerror(errno) : "ok");
}

int main(void)
{
    char bytes[16];
    char name[] = "/tmp/XXXXXX";

    report("getrandom", getrandom(bytes, sizeof bytes, 0));
    report("nonblock", getrandom(bytes, sizeof bytes, GRND_NONBLOCK));
    report("getentropy", getentropy(bytes, sizeof bytes));
    report("/dev/random", read(open("/dev/random", O_RDONLY), bytes, sizeof bytes));
    report("/dev/urandom", read(open("/dev/urandom", O_RDONLY), bytes, sizeof bytes));
    report("insecure", getrandom(bytes, sizeof bytes, GRND_INSECURE));
    report("mkstemp", mkstemp(name));
    return 0;
}
