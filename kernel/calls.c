#include "kernel/calls.h"
#include "kernel/arch/x86_64/clock.h"
#include "kernel/arch/x86_64/machine.h"
#include "kernel/attest/measure.h"
#include "kernel/device.h"
#include "kernel/entropy.h"
#include "kernel/ipc/grant.h"
#include "kernel/ipc/ipc.h"
#include "kernel/ipc/loan.h"
#include "kernel/log.h"
#include "kernel/memory/bounds.h"
#include "kernel/memory/bulk.h"
#include "kernel/memory/copy.h"
#include "kernel/memory/pager.h"
#include "kernel/move/move.h"
#include "kernel/move/move_memory.h"
#include "kernel/panic.h"
#include "kernel/process/fault.h"
#include "kernel/process/scheduler.h"
#include "kernel/process/supervise.h"
#include "kernel/process/timer.h"
#include "kernel/process/upcall.h"
#include "kernel/process/usage.h"

#define ANYONE UINT32_MAX

/* Any one of a call's rights will do. A call that is left out here is open to nobody. */
static const uint32_t needed_rights[KERNEL_CALL_COUNT] = {
    [KERNEL_CALL] = ANYONE,
    [KERNEL_CLOCK] = ANYONE,
    [KERNEL_RANDOM] = ANYONE,
    [KERNEL_SYSTEM_INFO] = ANYONE,
    [KERNEL_YIELD] = ANYONE,
    [KERNEL_SLOT_CLOSE] = ANYONE,
    [KERNEL_SLOT_RECORD] = ANYONE,
    [KERNEL_UPCALL_REGISTER] = ANYONE,
    [KERNEL_UPCALL_ENABLE] = ANYONE,
    [KERNEL_UPCALL_RETURN] = ANYONE,
    [KERNEL_ABORT] = ANYONE,
    [KERNEL_LOG_READ] = ANYONE,
    [KERNEL_RECEIVE] = RIGHT_COMPONENT,
    [KERNEL_REPLY] = RIGHT_COMPONENT,
    [KERNEL_SEND] = RIGHT_COMPONENT,
    [KERNEL_NOTIFY] = RIGHT_COMPONENT,
    [KERNEL_BUFFER_READ] = RIGHT_COMPONENT,
    [KERNEL_BUFFER_WRITE] = RIGHT_COMPONENT,
    [KERNEL_TIMER_SET] = RIGHT_COMPONENT,
    [KERNEL_SLICE_REQUEST] = RIGHT_COMPONENT,
    [KERNEL_PROGRESS] = RIGHT_COMPONENT | RIGHT_SUCCESSOR,
    [KERNEL_LOG] = RIGHT_COMPONENT | RIGHT_SUCCESSOR,
    [KERNEL_PROCESS_INFO] = RIGHT_COMPONENT | RIGHT_SUCCESSOR,
    [KERNEL_BULK_CREATE] = RIGHT_COMPONENT,
    [KERNEL_BULK_DISCARD] = RIGHT_COMPONENT,
    [KERNEL_PORT_READ] = RIGHT_COMPONENT,
    [KERNEL_PORT_WRITE] = RIGHT_COMPONENT,
    [KERNEL_IRQ_ENABLE] = RIGHT_COMPONENT,
    [KERNEL_MOVE_PUBLISH] = RIGHT_COMPONENT,
    [KERNEL_MOVE_CLAIM] = RIGHT_COMPONENT,
    [KERNEL_MEASURE] = RIGHT_COMPONENT,
    [KERNEL_DEVICE_ASSIGN] = RIGHT_ASSIGN,
    [KERNEL_ENTROPY_ADD] = RIGHT_ENTROPY,
    [KERNEL_POWER_OFF] = RIGHT_POWER,
    [KERNEL_PAGER] = RIGHT_PAGER,
    [KERNEL_SPACE_CREATE] = RIGHT_MEMORY,
    [KERNEL_SPACE_CLONE] = RIGHT_MEMORY,
    [KERNEL_SPACE_DESTROY] = RIGHT_MEMORY,
    [KERNEL_SPACE_CHANGE] = RIGHT_MEMORY,
    [KERNEL_SPACE_INFO] = RIGHT_MEMORY | RIGHT_PROCESS,
    [KERNEL_SPACE_READ] = RIGHT_MEMORY | RIGHT_PROCESS,
    [KERNEL_SPACE_WRITE] = RIGHT_MEMORY | RIGHT_PROCESS,
    [KERNEL_PROCESS_CREATE] = RIGHT_PROCESS,
    [KERNEL_PROCESS_FORK] = RIGHT_PROCESS,
    [KERNEL_PROCESS_EXEC] = RIGHT_PROCESS,
    [KERNEL_PROCESS_DESTROY] = RIGHT_PROCESS,
    [KERNEL_PROCESS_STOP] = RIGHT_PROCESS,
    [KERNEL_PROCESS_CONTINUE] = RIGHT_PROCESS,
    [KERNEL_PROCESS_INTERRUPT] = RIGHT_PROCESS,
    [KERNEL_PROCESS_SET_USER] = RIGHT_PROCESS,
    [KERNEL_PROCESS_REGISTERS] = RIGHT_PROCESS,
    [KERNEL_PROCESS_USAGE] = RIGHT_PROCESS,
    [KERNEL_COMPONENT_CREATE] = RIGHT_MANAGE,
    [KERNEL_MOVE_BEGIN] = RIGHT_MANAGE,
    [KERNEL_MOVE_REPORT] = RIGHT_MANAGE,
    [KERNEL_PANIC] = RIGHT_MANAGE,
    [KERNEL_MOVE_SOURCE] = RIGHT_SUCCESSOR,
    [KERNEL_MOVE_FREEZE] = RIGHT_SUCCESSOR,
    [KERNEL_MOVE_THAW] = RIGHT_SUCCESSOR,
    [KERNEL_MOVE_COMMIT] = RIGHT_SUCCESSOR,
};

/* NOLINTNEXTLINE(readability-function-size): it is a table, with a line for each call */
static int64_t carry_out(struct process *caller, enum kernel_call call)
{
    endpoint_t peer = caller->registers.rax >> 32;
    uint64_t first = caller->registers.rdi;
    uint64_t second = caller->registers.rsi;
    uint64_t third = caller->registers.rdx;
    uint64_t fourth = caller->registers.r10;

    switch (call) {
    case KERNEL_CALL:
        return ipc_call(caller, peer);
    case KERNEL_RECEIVE:
        return ipc_receive(caller, peer);
    case KERNEL_REPLY:
        return ipc_reply(caller, peer);
    case KERNEL_SEND:
        return ipc_send(caller, peer);
    case KERNEL_NOTIFY:
        return ipc_notify(caller, (endpoint_t)first);
    case KERNEL_BUFFER_READ:
        return grant_copy(caller, (grant_t)first, second, third, fourth, BUFFER_READ);
    case KERNEL_BUFFER_WRITE:
        return grant_copy(caller, (grant_t)first, second, third, fourth, BUFFER_WRITE);

    case KERNEL_CLOCK:
        return (int64_t)clock_now();
    case KERNEL_TIMER_SET:
        return timer_set(caller, first);
    case KERNEL_SLICE_REQUEST:
        return timer_request_slice(caller);
    case KERNEL_PROGRESS:
        caller->component->busy_ticks = 0;
        move_note_progress(caller);
        return 0;
    case KERNEL_YIELD:
        scheduler_yield();
        return 0;
    case KERNEL_SLOT_CLOSE:
        return (int64_t)bounds_close_slot(first);
    case KERNEL_SLOT_RECORD:
        return (int64_t)bounds_read_record(first);
    case KERNEL_RANDOM:
        return entropy_read(first, second);
    case KERNEL_ENTROPY_ADD:
        return entropy_add(first, second);
    case KERNEL_SYSTEM_INFO:
        return copy_out(first, &boot.system, sizeof boot.system);
    case KERNEL_LOG:
        return log_for_component(caller, first, second);
    case KERNEL_LOG_READ:
        return log_read(caller, first);
    case KERNEL_ABORT:
        return fault_abort(caller, first, second);
    case KERNEL_PANIC:
        panic_for_manager(first, second);
    case KERNEL_MEASURE:
        return measure_call(caller, first, second, third);
    case KERNEL_POWER_OFF:
        machine_power_off(boot.sleep_port, boot.sleep_value);

    case KERNEL_UPCALL_REGISTER:
        return upcall_register(caller, first, second);
    case KERNEL_UPCALL_ENABLE:
        return upcall_enable(caller);
    case KERNEL_UPCALL_RETURN:
        return upcall_return(caller, first);

    case KERNEL_BULK_CREATE:
        return bulk_create(caller, first, second, third, (physical_t){fourth});
    case KERNEL_BULK_DISCARD:
        return bulk_discard(caller, first, second);
    case KERNEL_PORT_READ:
        return device_read_port(caller, first, second);
    case KERNEL_PORT_WRITE:
        return device_write_port(caller, first, second, (uint32_t)third);
    case KERNEL_IRQ_ENABLE:
        return device_enable_line(caller, first);
    case KERNEL_DEVICE_ASSIGN:
        return device_assign((endpoint_t)first, (uint32_t)second, third);

    case KERNEL_SPACE_CREATE:
        return space_create(process_has_right(caller, RIGHT_MANAGE) ? POOL_COMPONENTS : POOL_ROOT);
    case KERNEL_SPACE_CLONE:
        return space_clone((space_t)first);
    case KERNEL_SPACE_DESTROY:
        return space_destroy((space_t)first);
    case KERNEL_SPACE_CHANGE:
        return space_change((space_t)first, second, third);
    case KERNEL_SPACE_INFO:
        return space_describe((space_t)first, second);
    case KERNEL_SPACE_READ:
    case KERNEL_SPACE_WRITE:
        return space_transfer((space_t)first, second, third, fourth, call == KERNEL_SPACE_WRITE);
    case KERNEL_PAGER:
        return pager_call(caller);

    case KERNEL_PROCESS_INFO:
        return supervise_describe((endpoint_t)first, second);
    case KERNEL_PROCESS_USAGE:
        return usage_describe((endpoint_t)first, second);
    case KERNEL_PROCESS_CREATE:
        return supervise_create(first);
    case KERNEL_PROCESS_FORK:
    case KERNEL_PROCESS_EXEC:
    case KERNEL_PROCESS_DESTROY:
    case KERNEL_PROCESS_STOP:
    case KERNEL_PROCESS_CONTINUE:
    case KERNEL_PROCESS_INTERRUPT:
    case KERNEL_PROCESS_SET_USER:
    case KERNEL_PROCESS_REGISTERS:
        return supervise_control(call, (endpoint_t)first, second);
    case KERNEL_COMPONENT_CREATE:
        return component_create(first, second, third, fourth);

    case KERNEL_MOVE_PUBLISH:
        caller->component->root = first;
        return 0;
    case KERNEL_MOVE_CLAIM:
        return move_memory_claim(caller, first);
    case KERNEL_MOVE_BEGIN:
        return move_begin((endpoint_t)first, second, third);
    case KERNEL_MOVE_REPORT:
        return move_collect_report(first);
    case KERNEL_MOVE_SOURCE:
        return move_describe_source(first);
    case KERNEL_MOVE_FREEZE:
        return move_freeze();
    case KERNEL_MOVE_THAW:
        return move_thaw();
    case KERNEL_MOVE_COMMIT:
        return move_commit(first);
    default:
        return -ENOSYS;
    }
}

void calls_dispatch(struct process *caller)
{
    uint32_t call = (uint32_t)caller->registers.rax;
    int64_t result = -ENOSYS;

    if (call < KERNEL_CALL_COUNT) {
        bool is_allowed =
            needed_rights[call] == ANYONE || process_has_right(caller, needed_rights[call]);
        result = is_allowed ? carry_out(caller, call) : -EPERM;
    }
    if (result != RESULT_LATER && (result != -EFAULT || !loan_retry(caller))) {
        caller->registers.rax = (uint64_t)result;
    }
}
