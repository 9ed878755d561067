/* exit. As C++ requires, the caller's thread_local objects die before any static one. */
#include "libc/check/check.h"
#include "libc/thread/self.h"

#include <stdlib.h>
#include <sys/reent.h>
#include <unistd.h>

/* Those that a function must preserve, less rbp. */
#define SAVED_REGISTERS 5

/* newlib's: runs what atexit and __cxa_atexit registered. A null library stands for all. */
void __call_exitprocs(int status, void *library);

__attribute__((noinline)) void exit(int status)
{
    /* This saves the caller's registers just below the frame, where the search for leaks starts. */
    __builtin_unwind_init();
    const uint64_t *saved = (const uint64_t *)__builtin_frame_address(0) - SAVED_REGISTERS;

    if (__self()->run_destructors != NULL) {
        __self()->run_destructors();
    }
    __call_exitprocs(status, NULL);
    __stdio_exit_handler();
    _exit(__checks_leaks ? __leaks_check(status, (uintptr_t)saved) : status);
}
