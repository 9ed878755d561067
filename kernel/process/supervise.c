#include "kernel/process/supervise.h"
#include "kernel/cpu.h"
#include "kernel/ipc/ipc.h"
#include "kernel/ipc/loan.h"
#include "kernel/memory/copy.h"
#include "kernel/process/component.h"
#include "kernel/process/scheduler.h"
#include "kernel/process/upcall.h"

int64_t supervise_create(virtual_t start_address)
{
    struct process_start start;
    int result = process_read_start(start_address, POOL_ROOT, &start);

    if (result != 0) {
        return result;
    }
    struct process *process = process_allocate(COMPONENT_SLOTS, ENDPOINT_SLOTS);
    if (process == NULL) {
        return -EAGAIN;
    }
    process_begin(process, &start);
    return process->endpoint;
}

static int64_t fork(struct process *parent, space_t handle)
{
    struct space *space = space_find(handle);

    if (space == NULL || space->is_in_use || space->pool == POOL_COMPONENTS ||
        parent->component != NULL || parent->state != STATE_AWAITING ||
        parent->callee != cpu.current) {
        return -EINVAL;
    }
    struct process *child = process_allocate(COMPONENT_SLOTS, ENDPOINT_SLOTS);
    if (child == NULL) {
        return reserve_allows(&boot.system, POOL_ROOT, 1, 0) ? -EAGAIN : -ENOMEM;
    }
    process_set_space(child, space);
    fpu_reset(child);
    fpu_copy(child, parent);
    child->selectors = parent->selectors;
    child->registers = parent->registers;
    child->state = STATE_AWAITING;
    child->callee = parent->callee;
    child->user = parent->user;
    child->priority = parent->priority;
    child->upcall_entry = parent->upcall_entry;
    child->upcall_stack = parent->upcall_stack;
    child->upcalls_enabled = parent->upcalls_enabled;
    child->is_stopped = false;
    return child->endpoint;
}

/* For a component this is a restart: calls that were waiting in its queue reach the new instance.
 */
static int exec(struct process *process, virtual_t start_address)
{
    struct process_start start;
    int result = process_read_start(start_address, process->space->pool, &start);

    if (result != 0) {
        return result;
    }
    ipc_abandon(process);
    if (process->component != NULL) {
        component_reset(process);
    }
    process_begin(process, &start);
    scheduler_wake(process);
    return 0;
}

static void destroy(struct process *process)
{
    ipc_abandon(process);
    if (process->component != NULL) {
        component_remove(process);
    }
    process_free(process);
}

static void stop(struct process *process)
{
    if (!process->is_stopped && process->state == STATE_RUNNABLE) {
        queue_leave(process);
    }
    process->is_stopped = true;
}

static void resume(struct process *process)
{
    bool has_unreported_fault = process->state == STATE_RUNNABLE && process->queue != NULL;

    if (!process->is_stopped || has_unreported_fault) {
        return;
    }
    process->is_stopped = false;
    if (process->state == STATE_RUNNABLE) {
        scheduler_wake(process);
    }
}

static int set_user(struct process *process, uint32_t user)
{
    if (process->component != NULL) {
        return -EINVAL;
    }
    process->user = user;
    process->space->pool = reserve_pool_of(user);
    scheduler_set_priority(process, user == 0 ? PRIORITY_PROGRAM : PRIORITY_USER);
    return 0;
}

int64_t supervise_control(enum kernel_call call, endpoint_t endpoint, uint64_t argument)
{
    struct process *process = process_find(endpoint);

    if (process == NULL || process->supervisor != cpu.current->endpoint) {
        return process == NULL ? -ESRCH : -EPERM;
    }
    switch (call) {
    case KERNEL_PROCESS_FORK:
        return fork(process, (space_t)argument);
    case KERNEL_PROCESS_EXEC:
        return exec(process, argument);
    case KERNEL_PROCESS_DESTROY:
        destroy(process);
        return 0;
    case KERNEL_PROCESS_STOP:
        stop(process);
        return 0;
    case KERNEL_PROCESS_CONTINUE:
        if (argument != 0) {
            loan_refuse(process);
        }
        resume(process);
        return 0;
    case KERNEL_PROCESS_INTERRUPT:
        return upcall_request(process);
    case KERNEL_PROCESS_SET_USER:
        return set_user(process, (uint32_t)argument);
    case KERNEL_PROCESS_REGISTERS:
        return copy_out(argument, &process->registers, sizeof process->registers);
    default:
        return -ENOSYS;
    }
}

int supervise_describe(endpoint_t endpoint, virtual_t info)
{
    const struct process *process =
        endpoint == ENDPOINT_NONE ? cpu.current : process_find(endpoint);

    if (process == NULL) {
        return -ESRCH;
    }
    struct process_info description = {
        .cpu_ns = process->cpu_ns,
        .space = process->space->handle,
        .user = process->user,
        .waiting_for = process->callee != NULL ? process->callee->endpoint : ENDPOINT_NONE,
        .is_component = process->component != NULL,
    };
    return copy_out(info, &description, sizeof description);
}
