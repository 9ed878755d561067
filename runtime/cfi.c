/* A component whose control flow has been tampered with crashes, with a backtrace in the log. */
#include <riffle/cfi.h>
#include <riffle/component.h>

void __cfi_bad_call(const void *)
{
    component_abort(CFI_BAD_CALL);
}

void __cfi_bad_return(void)
{
    component_abort(CFI_BAD_RETURN);
}
