#include "kernel/process/component.h"
#include "kernel/attest/measure.h"
#include "kernel/calls.h"
#include "kernel/device.h"
#include "kernel/iommu.h"
#include "kernel/ipc/ipc.h"
#include "kernel/memory/copy.h"
#include "kernel/move/move.h"
#include "kernel/move/work.h"
#include "kernel/process/scheduler.h"
#include <string.h>

static struct component components[COMPONENT_SLOTS];

struct process *component_start(unsigned first, unsigned end, const char *name,
                                const struct rights *rights, const struct process_start *start)
{
    struct process *process = process_allocate(first, end);

    if (process == NULL) {
        return NULL;
    }
    struct component *component = &components[ENDPOINT_SLOT(process->endpoint)];
    memset(component, 0, sizeof *component);
    memcpy(component->name, name, smaller(strlen(name), sizeof component->name - 1));
    component->rights = *rights;
    process->component = component;
    scheduler_set_class(process, rights->scheduling_class);
    process->is_stopped = false;
    process_begin(process, start);
    scheduler_wake(process);
    return process;
}

int64_t serve_kernel_component_create(struct process *, uint32_t slot, virtual_t name_address,
                                      virtual_t rights_address, virtual_t start_address)
{
    char name[COMPONENT_NAME_SIZE] = {0};
    struct rights rights;
    struct process_start start;

    if (copy_in(name, name_address, sizeof name - 1) != 0 ||
        copy_in(&rights, rights_address, sizeof rights) != 0) {
        return -EFAULT;
    }
    if (slot >= FIXED_SLOTS || rights.scheduling_class >= CLASS_REAL_TIME ||
        (rights.kernel & RIGHT_SUCCESSOR)) {
        return -EINVAL;
    }
    int result = process_read_start(start_address, POOL_COMPONENTS, &start);
    if (result != 0) {
        return result;
    }
    const struct process *process =
        slot != 0 ? component_start(slot, slot + 1, name, &rights, &start)
                  : component_start(FIXED_SLOTS, SUCCESSOR_SLOT, name, &rights, &start);
    return process != NULL ? (int64_t)process->endpoint : -EAGAIN;
}

void component_reset(struct process *process)
{
    struct component *component = process->component;

    move_lose(process);
    work_forget(process->endpoint);
    measure_abandon(process);
    iommu_release(process);
    ipc_fail_callers(process, STATE_AWAITING);
    process->label = 0;
    component->root = 0;
    component->bulk_count = 0;
    component->device_bytes = 0;
    component->deadline_ns = 0;
    component->timer_expired = false;
    component->interrupts = 0;
    component->busy_ticks = 0;
}

void component_remove(struct process *process)
{
    component_reset(process);
    ipc_fail_callers(process, STATE_CALLING);
    device_release(process);
    while (process->component->faults.first != NULL) {
        queue_leave(process->component->faults.first);
    }
}
