/* A program whose canary has changed dies of SIGABRT. */
#include "libc/report/report.h"
#include <riffle/canary.h>

__attribute__((used, noinline)) void __stack_chk_fail(void)
{
    __abort_at_once("*** stack smashing detected ***: terminated", __builtin_frame_address(0));
}
