/* A component whose canary has changed crashes, with a backtrace in the log. */
#include <riffle/canary.h>
#include <riffle/component.h>

__attribute__((used)) void __stack_chk_fail(void)
{
    component_abort("stack smashing detected");
}
