/* exit. As C++ requires, the caller's thread_local objects die before any static one. */
#include "libc/thread/self.h"

#include <stdlib.h>
#include <sys/reent.h>
#include <unistd.h>

/* newlib's: runs what atexit and __cxa_atexit registered. A null library stands for all. */
void __call_exitprocs(int status, void *library);

void exit(int status)
{
    if (__self()->run_destructors != NULL) {
        __self()->run_destructors();
    }
    __call_exitprocs(status, NULL);
    __stdio_exit_handler();
    _exit(status);
}
