/* Where the kernel's own checks of control flow end up. The backtrace names the function. */
#include "kernel/panic.h"

#include <riffle/cfi.h>

void __cfi_bad_call(const void *)
{
    panic(CFI_BAD_CALL " in the kernel");
}

void __cfi_bad_return(void)
{
    panic(CFI_BAD_RETURN " in the kernel");
}
