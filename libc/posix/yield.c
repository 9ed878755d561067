/* The only say that a program has in scheduling. */
#include <riffle/kernel.h>
#include <sched.h>

int sched_yield(void)
{
    kernel_yield();
    return 0;
}
