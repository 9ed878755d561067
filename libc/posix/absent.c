/*
 * Calls that Riffle doesn't have. Each fails with ENOSYS, so that a program which can do without
 * one still links. None looks at its arguments, so they can all be one function.
 */
#include <errno.h>

static long absent(void)
{
    errno = ENOSYS;
    return -1;
}

#define ABSENT(name) long name(void) __attribute__((weak, alias("absent")))

ABSENT(socketpair);

ABSENT(getloadavg);

ABSENT(sbrk);

ABSENT(adjtime);

ABSENT(chroot);
ABSENT(fexecve);
ABSENT(sethostname);

/* The heap has nothing to tune. This call's failure is a zero. */
__attribute__((weak)) int mallopt(int parameter __attribute__((unused)),
                                  int value __attribute__((unused)))
{
    errno = ENOSYS;
    return 0;
}
