/* A component's errno. Only the heap sets it, and newlib's would bring all of stdio along. */
#include <errno.h>
#include <riffle/annotations.h>

int *__errno(void)
{
    static int last_error RIFFLE_INSTANCE;
    return &last_error;
}
