/* A component's heap error goes to the system log, and rm restarts the component or panics. */
#include "libc/heap/internal.h"

#include <riffle/component.h>

void __heap_abort(const char *diagnosis)
{
    component_abort("%s", diagnosis);
}
