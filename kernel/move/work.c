#include "kernel/move/work.h"
#include "kernel/calls.h"
#include "kernel/memory/copy.h"

uint64_t workers;

int64_t serve_kernel_workers(struct process *, virtual_t address)
{
    return copy_out(address, &workers, sizeof workers);
}

int64_t serve_kernel_work_excuse(struct process *caller, endpoint_t endpoint, uint32_t serves_move)
{
    struct process *process = endpoint == ENDPOINT_NONE ? caller : process_find(endpoint);

    if (process == NULL || (process != caller && process->supervisor != caller->endpoint)) {
        return process == NULL ? -ESRCH : -EPERM;
    }
    process->serves_move = serves_move != 0;
    return 0;
}
