/* A program whose control flow has been tampered with dies of SIGABRT. */
#include "libc/report/report.h"
#include <riffle/cfi.h>

void __cfi_bad_call(const void *)
{
    __abort_at_once(CFI_BAD_CALL, __builtin_frame_address(0));
}

void __cfi_bad_return(void)
{
    __abort_at_once(CFI_BAD_RETURN, __builtin_frame_address(0));
}

CFI_HANDLER void __cfi_bad_jump(void);

void __cfi_bad_jump(void)
{
    __abort_at_once("control-flow violation: changed jmp_buf", __builtin_frame_address(0));
}
