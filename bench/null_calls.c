/* Makes the cheapest call that enters the kernel, two million times. It builds for Linux too. */
#include <stdio.h>

#ifdef __riffle__
#include <riffle/kernel.h>
#else
#include <unistd.h>
#endif

#define CALLS 2000000

static int null_call(void)
{
#ifdef __riffle__
    /* It sets a flag that is set already. */
    return kernel_upcall_enable() == 0;
#else
    return getppid() > 0;
#endif
}

int main(void)
{
    int answered = 0;

    for (int i = 0; i < CALLS; i++) {
        answered += null_call();
    }
    printf("%d\n", answered);
    return 0;
}
