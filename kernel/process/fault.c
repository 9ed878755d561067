#include "kernel/process/fault.h"
#include "kernel/arch/x86_64/fold.h"
#include "kernel/calls.h"
#include "kernel/ipc/ipc.h"
#include "kernel/memory/copy.h"
#include "kernel/memory/page.h"
#include "kernel/memory/shadow.h"
#include "kernel/move/move.h"
#include "kernel/panic.h"
#include "kernel/process/component.h"
#include "kernel/process/usage.h"

void fault_raise(struct process *process, struct fault fault)
{
    if (process_has_right(process, RIGHT_SUCCESSOR)) {
        move_roll_back(process, fault.kind == FAULT_HUNG ? MOVE_TIMED_OUT : MOVE_CRASHED, "");
        return;
    }
    struct process *supervisor = process_find(process->supervisor);
    if (supervisor == NULL) {
        panic("%s crashed (fault %u), and nothing supervises it",
              process->component != NULL ? process->component->name : "a program", fault.kind);
    }
    process->fault = fault;
    process->fault.instruction = process->registers.rip;
    process->fault.label = process->label;
    process->is_stopped = true;
    if (process->component != NULL) {
        /* The supervisor itself may be among those that wait for it. */
        move_lose(process);
        ipc_fail_callers(process, STATE_AWAITING);
        ipc_fail_callers(process, STATE_CALLING);
    }
    queue_append(&supervisor->component->faults, process);
    ipc_poke(supervisor);
}

static enum fault_kind kind_of(int error)
{
    switch (error) {
    case -ENOMEM:
        return FAULT_NO_MEMORY;
    case -EFAULT:
        return FAULT_BOUNDS;
    case -EAGAIN:
        return FAULT_FILE;
    case -EACCES:
        return FAULT_PROTECTION;
    default:
        return FAULT_UNMAPPED;
    }
}

void fault_on_page(struct process *process, virtual_t address, unsigned access,
                   bool is_outside_bounds)
{
    pte_t entry;
    int result = is_in_shadows(process->space, address)
                     ? page_resolve_shadow(process->space, address, access, &entry)
                     : page_resolve(process->space, address, access, &entry);

    usage_note_fault(process);
    /* The CPU's copy of a record may be stale, but it reads tags afresh. */
    if (result >= 0 && is_outside_bounds && (entry & PTE_TAGGED)) {
        result = -EFAULT;
    }
    if (result >= 0) {
        result = fold_open(process->space, address);
    }
    if (result < 0) {
        fault_raise(process,
                    (struct fault){.kind = kind_of(result), .address = address, .access = access});
    }
}

int64_t serve_kernel_abort(struct process *process, virtual_t address, size_t length)
{
    char reason[MOVE_REASON_SIZE] = {0};

    (void)copy_in(reason, address, smaller(length, sizeof reason - 1));
    if (process_has_right(process, RIGHT_SUCCESSOR)) {
        move_roll_back(process, MOVE_FAILED, reason);
    } else if (process->supervisor == ENDPOINT_NONE) {
        panic("%s aborted: %s", process->component->name, reason);
    } else {
        fault_raise(process, (struct fault){.kind = FAULT_ABORT, .address = address});
    }
    return RESULT_LATER;
}
