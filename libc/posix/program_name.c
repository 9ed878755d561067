/* The name that a program gives in its messages. The start-up code sets it from argv[0]. */
#include <stdlib.h>
#include <string.h>

extern const char *__progname;

const char *getprogname(void)
{
    return __progname;
}

void setprogname(const char *path)
{
    const char *slash = strrchr(path, '/');
    __progname = slash == NULL ? path : slash + 1;
}
