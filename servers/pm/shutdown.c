#include "servers/pm/shutdown.h"

#include "servers/pm/files.h"
#include "servers/pm/pm.h"

void shutdown_system(void)
{
    /* Nobody may write while the disk is unmounted. */
    FOR_EACH_PROCESS (process) {
        FOR_EACH_THREAD (thread, process) {
            kernel_process_stop(thread->endpoint);
        }
    }
    int error = files_shut_down();
    if (error != 0) {
        component_abort("the root disk was not written back (error %d): run e2fsck on it", -error);
    }
    component_abort("cannot turn the machine off (error %d)", -kernel_power_off());
}
